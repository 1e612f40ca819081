/* `Buffer` and `SpillableBuffer`, and the factory through which the project makes one. */
#ifndef TOW_BINDING_BUFFER_H
#define TOW_BINDING_BUFFER_H

#include "binding.h"

extern PyTypeObject tow_py_buffer_type, tow_py_spillable_type;

/* The engine's memory as a Buffer, or under a limit a SpillableBuffer, which retains it. */
PyObject *tow_py_buffer_adopt(tow_buffer *memory);

/* Copies bytes into the spill file, or raises MemoryError. */
tow_buffer *tow_py_copy_to_spill(const char *from, int64_t size);

#endif

/* `Buffer`, and the factory through which the project makes one. */
#ifndef TOW_BINDING_BUFFER_H
#define TOW_BINDING_BUFFER_H

#include "binding.h"

/* The engine's memory as a Buffer, which retains it. */
PyObject *tow_py_buffer_adopt(tow_buffer *memory);

#endif

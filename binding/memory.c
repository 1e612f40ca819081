/* `Memory`: an engine buffer behind the buffer protocol, for NumPy and Arrow to wrap. */
#include "binding.h"

typedef struct memory {
    PyObject_HEAD
    tow_buffer *buffer;
} memory;

static void memory_dealloc(PyObject *self) {
    tow_buffer_release(((memory *)self)->buffer);
    Py_TYPE(self)->tp_free(self);
}

static int memory_export(PyObject *self, Py_buffer *view, int flags) {
    const tow_buffer *const buffer = ((memory *)self)->buffer;
    return PyBuffer_FillInfo(view, self, buffer->data, buffer->size, 0, flags);
}

static PyTypeObject memory_type = {
    /* clang-format off */
    .ob_base = PyVarObject_HEAD_INIT(NULL, 0)
    .tp_name = "towpath._engine.Memory",
    /* clang-format on */
    .tp_basicsize = sizeof(memory),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .tp_dealloc = memory_dealloc,
    .tp_as_buffer = &(PyBufferProcs){.bf_getbuffer = memory_export},
};

PyObject *tow_py_memory_new(tow_buffer *buffer) {
    memory *const self = PyObject_New(memory, &memory_type);
    if (self) self->buffer = tow_buffer_retain(buffer);
    return (PyObject *)self;
}

int tow_py_add_memory(PyObject *module) {
    return PyModule_AddType(module, &memory_type);
}

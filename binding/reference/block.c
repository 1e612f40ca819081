/* Memory that counts its loans, and is poisoned where another producer would free it. */
#include "reference/reference.h"

#include <stdatomic.h>

enum { ALIGNMENT = 256 }; /* What DLPack's header asks of `data`. */

struct tow_ref_block {
    char *bytes;
    size_t size;
    atomic_int holders; /* The loans, and one for the owner. */
    atomic_int loans;
    atomic_int repeats;
    atomic_bool abandoned;
};

struct tow_ref_loan {
    tow_ref_block *block;
    atomic_bool returned;
};

void *tow_ref_keep(size_t size) {
    void *const memory = calloc(1, size + 1);
    if (!memory) abort();
    return memory;
}

static void let_go(tow_ref_block *block) {
    if (--block->holders == 0) memset(block->bytes, TOW_REF_POISON, block->size);
}

tow_ref_loan *tow_ref_lend(tow_ref_block *block) {
    tow_ref_loan *const loan = tow_ref_keep(sizeof *loan);
    loan->block = block;
    block->holders++;
    block->loans++;
    return loan;
}

bool tow_ref_return(tow_ref_loan *loan) {
    if (atomic_exchange(&loan->returned, true)) {
        loan->block->repeats++;
        return false;
    }
    let_go(loan->block);
    loan->block->loans--;
    return true;
}

/* ---- The Python type. It only watches the block, which outlives it. */

typedef struct {
    PyObject_HEAD
    tow_ref_block *block;
} block_object;

static tow_ref_block *block_of(PyObject *self) {
    return ((block_object *)self)->block;
}

static PyObject *block_new(PyTypeObject *type, PyObject *args, PyObject *Py_UNUSED(keywords)) {
    const char *bytes;
    Py_ssize_t size;
    if (!PyArg_ParseTuple(args, "y#", &bytes, &size)) return NULL;
    block_object *const self = (block_object *)type->tp_alloc(type, 0);
    if (!self) return NULL;
    /* The room that is left over takes the reads of a consumer that misreads the layout. */
    char *const room = tow_ref_keep((size_t)size + (size_t)3 * ALIGNMENT);
    self->block = tow_ref_keep(sizeof *self->block);
    self->block->bytes = room + (size_t)2 * ALIGNMENT - (uintptr_t)room % ALIGNMENT;
    self->block->size = (size_t)size;
    self->block->holders = 1;
    memcpy(self->block->bytes, bytes, (size_t)size);
    return (PyObject *)self;
}

static PyObject *block_abandon(PyObject *self, PyObject *Py_UNUSED(none)) {
    if (!atomic_exchange(&block_of(self)->abandoned, true)) let_go(block_of(self));
    Py_RETURN_NONE;
}

static PyObject *block_address(PyObject *self, void *Py_UNUSED(closure)) {
    return PyLong_FromVoidPtr(block_of(self)->bytes);
}

static PyObject *block_loans(PyObject *self, void *Py_UNUSED(closure)) {
    return PyLong_FromLong(block_of(self)->loans);
}

static PyObject *block_repeats(PyObject *self, void *Py_UNUSED(closure)) {
    return PyLong_FromLong(block_of(self)->repeats);
}

static PyTypeObject block_type = {
    /* clang-format off */
    .ob_base = PyVarObject_HEAD_INIT(NULL, 0)
    .tp_name = "towpath.conformance._reference.Block",
    /* clang-format on */
    .tp_basicsize = sizeof(block_object),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_new = block_new,
    .tp_methods = (PyMethodDef[]){{"abandon", block_abandon, METH_NOARGS, NULL}, {0}},
    .tp_getset =
        (PyGetSetDef[]){
            {.name = "address", .get = block_address},
            {.name = "loans", .get = block_loans},
            {.name = "repeats", .get = block_repeats},
            {0},
        },
};

int tow_ref_parse_block(PyObject *object, void *block) {
    if (!PyObject_TypeCheck(object, &block_type)) {
        PyErr_SetString(PyExc_TypeError, "expected a Block");
        return 0;
    }
    *(tow_ref_block **)block = block_of(object);
    return 1;
}

int tow_ref_add_block(PyObject *module) {
    return PyModule_AddType(module, &block_type);
}

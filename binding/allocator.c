/* The pool under NumPy's arrays. Small arrays stay with NumPy's own allocator and its cache.
 *
 * A block is told apart by its address, since the size that NumPy passes to `free` is only a hint.
 * NumPy's C API is loaded only when the pool is asked for. */
#include "binding.h"

#define NPY_NO_DEPRECATED_API NPY_1_22_API_VERSION
#define NPY_TARGET_VERSION NPY_1_22_API_VERSION
#include <numpy/arrayobject.h>

#include "memory/budget.h"
#include "memory/pool.h"
#include "memory/slabs.h"
#include "memory/spill.h"

static PyDataMemAllocator stock;
static _Atomic bool is_on; /* A context may keep the handler after another has turned it off. */

static bool is_for_pool(size_t size) {
    return size >= TOW_POOL_MIN_BYTES && size <= INT64_MAX && is_on;
}

/* For an array that is too small for the pool. */
static bool must_spill(size_t size) {
    return size >= TOW_SLAB_LEAST && size < TOW_POOL_MIN_BYTES && !tow_budget_grant((int64_t)size);
}

static void *pool_malloc(void *Py_UNUSED(context), size_t size) {
    if (must_spill(size)) return tow_spill_allocate((int64_t)size, TOW_BUFFER_ALIGNMENT, 0);
    return is_for_pool(size) ? tow_pool_allocate((int64_t)size) : stock.malloc(stock.ctx, size);
}

static void *pool_calloc(void *Py_UNUSED(context), size_t count, size_t width) {
    size_t size;
    if (__builtin_mul_overflow(count, width, &size)) return NULL;
    if (must_spill(size))
        return tow_spill_allocate((int64_t)size, TOW_BUFFER_ALIGNMENT, TOW_ZEROED);
    return is_for_pool(size) ? tow_pool_allocate_zeroed((int64_t)size)
                             : stock.calloc(stock.ctx, count, width);
}

static void pool_free(void *Py_UNUSED(context), void *block, size_t size) {
    if (tow_spill_owns(block))
        tow_spill_free(block);
    else if (!tow_pool_may_own(block) || !tow_pool_free(block))
        stock.free(stock.ctx, block, size);
}

static void *resize_spillable(void *block, size_t size) {
    if (size > INT64_MAX) return NULL;
    if (tow_spill_resize(block, (int64_t)size)) return block;
    void *const moved = pool_malloc(NULL, size);
    if (!moved) return NULL;
    memcpy(moved, block, Py_MIN(size, (size_t)tow_spill_size(block)));
    tow_spill_free(block);
    return moved;
}

static void *pool_realloc(void *Py_UNUSED(context), void *block, size_t size) {
    if (tow_spill_owns(block)) return resize_spillable(block, size);
    const int64_t old_size = tow_pool_may_own(block) ? tow_pool_size(block) : -1;
    if (old_size < 0) return stock.realloc(stock.ctx, block, size);
    if (size <= (size_t)old_size) {
        tow_pool_shrink(block, (int64_t)size);
        return block;
    }
    /* An array that grows once tends to grow again, and libc can do that without a copy. */
    const bool is_limited = tow_budget_limit() != TOW_NO_LIMIT;
    void *const grown = is_limited ? pool_malloc(NULL, size) : stock.malloc(stock.ctx, size);
    if (!grown) return NULL;
    memcpy(grown, block, (size_t)old_size);
    tow_pool_free(block);
    return grown;
}

static PyDataMem_Handler handler = {
    .name = "towpath",
    .version = 1,
    .allocator = {NULL, pool_malloc, pool_calloc, pool_realloc, pool_free},
};

/* Lives for good, as arrays may. */
static PyObject *capsule;

static int load_numpy(void) {
    if (capsule) return 0;
    if (PyArray_ImportNumPyAPI() < 0) return -1;
    const PyDataMem_Handler *const numpy =
        PyCapsule_GetPointer(PyDataMem_DefaultHandler, "mem_handler");
    if (!numpy) return -1;
    stock = numpy->allocator;
    capsule = PyCapsule_New(&handler, "mem_handler", NULL);
    return capsule ? 0 : -1;
}

static PyObject *use_pool(PyObject *Py_UNUSED(module), PyObject *args) {
    int wanted;
    if (!PyArg_ParseTuple(args, "p", &wanted) || load_numpy() < 0) return NULL;
    PyObject *const from = wanted ? PyDataMem_DefaultHandler : capsule;
    PyObject *current = PyDataMem_GetHandler();
    /* An allocator that the program chose stays. */
    if (current == from) Py_SETREF(current, PyDataMem_SetHandler(wanted ? capsule : NULL));
    if (!current) return NULL;
    Py_DECREF(current);
    is_on = wanted;
    if (!wanted) tow_pool_trim();
    Py_RETURN_NONE;
}

int tow_py_add_allocator(PyObject *module) {
    static PyMethodDef functions[] = {{"use_pool", use_pool, METH_VARARGS, NULL}, {0}};
    return PyModule_AddFunctions(module, functions);
}

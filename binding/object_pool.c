/* The pool under Python's own large objects, for a process that mostly passes data around as
 * `bytes`, and would spend its time on their fresh pages.
 *
 * Once the hook is in it stays, since its blocks may live for good. A block is told apart by its
 * address, and any other is malloc's. */
#include "binding.h"

#include <malloc.h>

#include "memory/pool.h"
#include "os/library.h"

static PyMemAllocatorEx stock;
static _Atomic bool is_on;

static bool is_for_pool(size_t size) {
    return size >= TOW_POOL_MIN_BYTES && size <= INT64_MAX && is_on;
}

static void *object_malloc(void *Py_UNUSED(context), size_t size) {
    return is_for_pool(size) ? tow_pool_allocate((int64_t)size) : stock.malloc(NULL, size);
}

static void object_free(void *Py_UNUSED(context), void *block) {
    if (!tow_pool_may_own(block) || !tow_pool_free(block)) stock.free(NULL, block);
}

static void *move(void *block, size_t size, void *to) {
    if (!to) return NULL;
    memcpy(to, block, size);
    object_free(NULL, block);
    return to;
}

/* A pickle leaps from small to large, and so enters the pool. What keeps growing leaves it again,
 * since libc can do that without a copy. */
static void *object_realloc(void *Py_UNUSED(context), void *block, size_t size) {
    if (!block) return object_malloc(NULL, size);
    const int64_t pooled = tow_pool_size(block);
    if (pooled < 0) {
        const size_t held = is_for_pool(size) ? malloc_usable_size(block) : SIZE_MAX;
        return held < TOW_POOL_MIN_BYTES ? move(block, held, tow_pool_allocate((int64_t)size))
                                         : stock.realloc(NULL, block, size);
    }
    if (size > (size_t)pooled) return move(block, (size_t)pooled, stock.malloc(NULL, size));
    if (size < TOW_POOL_MIN_BYTES) return move(block, size, stock.malloc(NULL, size));
    tow_pool_shrink(block, (int64_t)size);
    return block;
}

/* Python's own allocator is malloc itself. Its debug hooks and tracemalloc have a context. */
static bool is_malloc(const PyMemAllocatorEx *allocator) {
    void *(*const own)(size_t) = PyMem_RawMalloc;
    return !allocator->ctx && strcmp(tow_library_path(*(void *const *)&allocator->malloc),
                                     tow_library_path(*(void *const *)&own)) == 0;
}

static PyObject *pool_objects(PyObject *Py_UNUSED(module), PyObject *args) {
    int wanted;
    if (!PyArg_ParseTuple(args, "p", &wanted)) return NULL;
    PyMemAllocatorEx current;
    PyMem_GetAllocator(PYMEM_DOMAIN_RAW, &current);
    if (wanted && !stock.malloc && is_malloc(&current)) {
        stock = current;
        PyMem_SetAllocator(PYMEM_DOMAIN_RAW, &(PyMemAllocatorEx){NULL, object_malloc, stock.calloc,
                                                                 object_realloc, object_free});
    }
    is_on = wanted;
    Py_RETURN_NONE;
}

int tow_py_add_object_pool(PyObject *module) {
    static PyMethodDef functions[] = {{"pool_objects", pool_objects, METH_VARARGS, NULL}, {0}};
    return PyModule_AddFunctions(module, functions);
}

/* Takes over a DLPack capsule as the specification says, and reports every field in it.
 *
 * The tensor moves to a handle: a capsule of another name, whose end calls the deleter. */
#include "reference/reference.h"

#include <pthread.h>

#include "towpath/dlpack.h"

static const char handle_name[] = "towpath.conformance.tensor";

/* At most one is set. */
typedef struct {
    DLManagedTensor *legacy;
    DLManagedTensorVersioned *versioned;
} taken;

static void *call_deleter(void *argument) {
    taken *const tensor = argument;
    if (tensor->legacy && tensor->legacy->deleter) tensor->legacy->deleter(tensor->legacy);
    if (tensor->versioned && tensor->versioned->deleter)
        tensor->versioned->deleter(tensor->versioned);
    *tensor = (taken){0};
    return NULL;
}

/* A deleter may run Python code, which must not find an exception pending. */
static void destroy_handle(PyObject *handle) {
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    call_deleter(PyCapsule_GetPointer(handle, handle_name));
    PyErr_Restore(type, value, traceback);
}

static PyObject *describe(const DLTensor *tensor, DLPackVersion version, uint64_t flags) {
    if (tensor->ndim < 0 || tensor->ndim > TOW_REF_MAX_DIMS)
        return tow_ref_malformed("ndim is out of range");
    if (tensor->ndim > 0 && !tensor->shape) return tow_ref_malformed("shape is NULL");
    return Py_BuildValue(
        "NK(ii)(iii)NN(II)K", PyLong_FromVoidPtr(tensor->data),
        (unsigned long long)tensor->byte_offset, (int)tensor->device.device_type,
        tensor->device.device_id, tensor->dtype.code, tensor->dtype.bits, tensor->dtype.lanes,
        tensor->ndim ? tow_ref_build_integers(tensor->shape, tensor->ndim) : PyTuple_New(0),
        tow_ref_build_integers(tensor->strides, tensor->ndim), version.major, version.minor,
        (unsigned long long)flags);
}

static PyObject *take(PyObject *capsule, taken *tensor) {
    if (PyCapsule_IsValid(capsule, "dltensor")) {
        tensor->legacy = PyCapsule_GetPointer(capsule, "dltensor");
        PyCapsule_SetName(capsule, "used_dltensor");
        return describe(&tensor->legacy->dl_tensor, (DLPackVersion){0}, 0);
    }
    if (!PyCapsule_IsValid(capsule, "dltensor_versioned"))
        return tow_ref_malformed("the export is no capsule named dltensor or dltensor_versioned");
    tensor->versioned = PyCapsule_GetPointer(capsule, "dltensor_versioned");
    PyCapsule_SetName(capsule, "used_dltensor_versioned");
    const DLPackVersion version = tensor->versioned->version;
    if (version.major == 0) return tow_ref_malformed("a versioned tensor has major version 0");
    if (version.major != DLPACK_MAJOR_VERSION)
        return PyErr_Format(PyExc_BufferError, "DLPack %u is too new", version.major);
    return describe(&tensor->versioned->dl_tensor, version, tensor->versioned->flags);
}

static PyObject *take_tensor(PyObject *Py_UNUSED(module), PyObject *capsule) {
    taken *const tensor = tow_ref_keep(sizeof *tensor);
    PyObject *const handle = PyCapsule_New(tensor, handle_name, destroy_handle);
    return handle ? Py_BuildValue("NN", handle, take(capsule, tensor)) : NULL;
}

static PyObject *delete_on_thread(PyObject *Py_UNUSED(module), PyObject *handle) {
    taken *const tensor = PyCapsule_GetPointer(handle, handle_name);
    if (!tensor) return NULL;
    pthread_t thread;
    PyThreadState *const suspended = PyEval_SaveThread();
    const int error = pthread_create(&thread, NULL, call_deleter, tensor);
    if (!error) pthread_join(thread, NULL);
    PyEval_RestoreThread(suspended);
    if (error) return PyErr_Format(PyExc_OSError, "cannot start a thread: error %d", error);
    Py_RETURN_NONE;
}

int tow_ref_add_dlpack_consumer(PyObject *module) {
    static PyMethodDef functions[] = {
        {"take_tensor", take_tensor, METH_O, NULL},
        {"delete_on_thread", delete_on_thread, METH_O, NULL},
        {0},
    };
    return PyModule_AddFunctions(module, functions);
}

/* Exports a block as any DLPack tensor that the caller describes, odd ones included. */
#include "reference/reference.h"

#include "towpath/dlpack.h"

/* The fields that lead to the loan are spared, so that a second call is counted. */
static void give_back(tow_ref_loan *loan, DLTensor *tensor) {
    if (!tow_ref_return(loan)) return;
    const size_t size = (size_t)tensor->ndim * sizeof(int64_t);
    memset(tensor->shape, TOW_REF_POISON, size);
    if (tensor->strides) memset(tensor->strides, TOW_REF_POISON, size);
}

static void delete_legacy(DLManagedTensor *self) {
    give_back(self->manager_ctx, &self->dl_tensor);
}

static void delete_versioned(DLManagedTensorVersioned *self) {
    give_back(self->manager_ctx, &self->dl_tensor);
}

static void destroy_capsule(PyObject *capsule) {
    if (PyCapsule_IsValid(capsule, "dltensor")) {
        DLManagedTensor *const managed = PyCapsule_GetPointer(capsule, "dltensor");
        if (managed->deleter) managed->deleter(managed);
    } else if (PyCapsule_IsValid(capsule, "dltensor_versioned")) {
        DLManagedTensorVersioned *const managed =
            PyCapsule_GetPointer(capsule, "dltensor_versioned");
        if (managed->deleter) managed->deleter(managed);
    }
}

static PyObject *export_tensor(PyObject *Py_UNUSED(module), PyObject *args) {
    DLTensor tensor = {0};
    DLPackVersion version;
    tow_ref_block *block;
    tow_ref_integers shape, strides;
    PyObject *data;
    unsigned long long byte_offset, flags;
    int device_type, has_deleter;
    if (!PyArg_ParseTuple(args, "O&(OK(ii)(bbH)O&O&(II)K)p", tow_ref_parse_block, &block, &data,
                          &byte_offset, &device_type, &tensor.device.device_id, &tensor.dtype.code,
                          &tensor.dtype.bits, &tensor.dtype.lanes, tow_ref_parse_integers, &shape,
                          tow_ref_parse_integers, &strides, &version.major, &version.minor, &flags,
                          &has_deleter))
        return NULL;
    tensor.data = PyLong_AsVoidPtr(data);
    if (PyErr_Occurred()) return NULL;
    if (!shape.items || (strides.items && strides.count != shape.count))
        return PyErr_Format(PyExc_ValueError, "expected a shape, and as many strides or None");
    tensor.byte_offset = byte_offset;
    tensor.device.device_type = (DLDeviceType)device_type;
    tensor.ndim = shape.count;
    tensor.shape = shape.items;
    tensor.strides = strides.items;

    tow_ref_loan *const loan = has_deleter ? tow_ref_lend(block) : NULL;
    if (version.major == 0) {
        DLManagedTensor *const managed = tow_ref_keep(sizeof *managed);
        *managed = (DLManagedTensor){tensor, loan, loan ? delete_legacy : NULL};
        return PyCapsule_New(managed, "dltensor", destroy_capsule);
    }
    DLManagedTensorVersioned *const managed = tow_ref_keep(sizeof *managed);
    *managed =
        (DLManagedTensorVersioned){version, loan, loan ? delete_versioned : NULL, flags, tensor};
    return PyCapsule_New(managed, "dltensor_versioned", destroy_capsule);
}

int tow_ref_add_dlpack_producer(PyObject *module) {
    static PyMethodDef functions[] = {{"export_tensor", export_tensor, METH_VARARGS, NULL}, {0}};
    return PyModule_AddFunctions(module, functions);
}

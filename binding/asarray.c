/* An object is read by its library's adapter if it has one, and else by the first protocol that
 * works. Whatever the request still lacks is then mended in one copy. */
#include "asarray.h"

#include "buffer.h"
#include "devices.h"
#include "errors.h"
#include "ndarray.h"
#include "protocols.h"
#include "python_calls.h"
#include "transfer.h"

/* A dict from a type to its adapter's `read_array`, or None, which fills itself on a miss. */
static PyObject *adapters;

/* Takes `array` over. */
static PyObject *mend(PyObject *array, const tow_py_reading *reading) {
    if (!array) return NULL;
    const tow_py_request request = reading->request;
    const tow_array *const found = tow_py_array_of(array);
    const unsigned lacking = request.traits ? request.traits & ~tow_array_traits(found) : 0;
    bool allowed = true;
    if (reading->swapped)
        allowed = tow_py_allow_copy(request.copy, "the items are big-endian");
    else if (request.dtype != TOW_ANY_DTYPE && request.dtype != found->dtype)
        allowed = tow_py_allow_copy(request.copy, "the items must be cast from %s to %s",
                                    tow_dtype_name(found->dtype), tow_dtype_name(request.dtype));
    else if (lacking)
        allowed = tow_py_allow_copy(request.copy, "the array %s", tow_py_describe_lack(lacking));
    else if (request.copy != TOW_COPY_ALWAYS || (reading->copied && !found->readonly))
        return array;
    const bool stays = !(request.traits & TOW_ON_HOST) && !tow_device_is_host(found->device);
    const DLDevice device = stays ? found->device : TOW_CPU;
    Py_SETREF(array,
              allowed ? tow_py_copy_to(array, reading->swapped, request.dtype, device) : NULL);
    return array;
}

/* For a reader that has passed the whole request on: any copy that was asked for has been made. */
static void settle_copy(tow_py_reading *reading) {
    reading->copied = reading->request.copy == TOW_COPY_ALWAYS;
    if (reading->copied) reading->request.copy = TOW_COPY_IF_NEEDED;
}

static PyObject *call_array_method(PyObject *method, tow_copy_rule copy) {
    if (copy != TOW_COPY_NEVER) return PyObject_CallNoArgs(method);
    PyObject *const keywords = Py_BuildValue("{sO}", "copy", Py_False);
    PyObject *const result = keywords ? PyObject_VectorcallDict(method, NULL, 0, keywords) : NULL;
    Py_XDECREF(keywords);
    if (result ||
        !(PyErr_ExceptionMatches(PyExc_TypeError) || PyErr_ExceptionMatches(PyExc_ValueError)))
        return result;
    const tow_py_pending cause = tow_py_pending_save();
    tow_py_allow_copy(copy, "the object's __array__ does not promise a view (%S)",
                      cause.value ? cause.value : cause.type);
    tow_py_pending_drop(cause);
    return NULL;
}

static PyObject *read_array_method(PyObject *object, tow_py_reading *reading) {
    static tow_py_name name = {.text = "__array__"};
    PyObject *const method = tow_py_find(object, &name);
    PyObject *const result = method ? call_array_method(method, reading->request.copy) : NULL;
    Py_XDECREF(method);
    if (!result) return NULL;
    reading->answered = true;
    PyObject *const array = tow_py_asarray(result, reading->request);
    settle_copy(reading);
    Py_DECREF(result);
    return array;
}

/* A producer may refuse one protocol and still offer another. If it refuses all, its first refusal
 * is the one raised. */
static PyObject *read_by_protocol(PyObject *object, tow_py_reading *reading) {
    static tow_py_reader *const readers[] = {
        tow_py_read_ndarray,        tow_py_read_buffer,          tow_py_read_dlpack,
        tow_py_read_cuda_interface, tow_py_read_array_interface, tow_py_read_arrow,
        read_array_method,          tow_py_read_nested,
    };
    if (Py_IS_TYPE(object, &tow_py_array_type)) return Py_NewRef(object);
    /* Its interface would pin it for life. */
    if (PyObject_TypeCheck(object, &tow_py_buffer_type) &&
        tow_py_array_of(object)->device.device_type != kDLCPU)
        return tow_py_view_part(&tow_py_array_type, object, *tow_py_array_of(object));
    tow_py_pending first = {0};
    PyObject *array = NULL;
    /* A class has its instances' protocols as attributes, but is no array. */
    for (size_t i = 0; i < sizeof readers / sizeof *readers && !PyType_Check(object); i++) {
        /* What has refused a protocol is no plain sequence, even if it can be indexed. */
        if (readers[i] == tow_py_read_nested && first.type) break;
        array = readers[i](object, reading);
        if (array || reading->answered) break;
        if (!PyErr_Occurred()) continue;
        if (!PyErr_ExceptionMatches(PyExc_Exception) || PyErr_ExceptionMatches(PyExc_MemoryError))
            break;
        if (first.type)
            PyErr_Clear();
        else
            first = tow_py_pending_save();
    }
    if (array || PyErr_Occurred()) {
        tow_py_pending_drop(first);
    } else if (first.type) {
        tow_py_pending_restore(first);
    } else {
        PyErr_Format(PyExc_TypeError, "an object of type '%s' is neither an array nor a number",
                     Py_TYPE(object)->tp_name);
    }
    return array;
}

/* NULL with no exception set if the object's library has no adapter. */
static PyObject *read_by_adapter(PyObject *object, tow_py_reading *reading) {
    PyObject *const adapter =
        adapters ? PyObject_GetItem(adapters, (PyObject *)Py_TYPE(object)) : NULL;
    if (!adapter || adapter == Py_None) {
        Py_XDECREF(adapter);
        return NULL;
    }
    const tow_py_request request = reading->request;
    PyObject *const args[] = {
        object, request.dtype == TOW_ANY_DTYPE ? Py_None : tow_py_dtype(request.dtype),
        tow_py_copy_rule_object(request.copy), request.traits & TOW_ON_HOST ? Py_True : Py_False};
    PyObject *array = PyObject_Vectorcall(adapter, args, 4, NULL);
    Py_DECREF(adapter);
    settle_copy(reading);
    if (array && !Py_IS_TYPE(array, &tow_py_array_type))
        Py_SETREF(array, PyErr_Format(PyExc_TypeError, "an adapter must give an Array"));
    return array;
}

PyObject *tow_py_asarray(PyObject *object, tow_py_request request) {
    tow_py_reading reading = {.request = request};
    if (Py_IS_TYPE(object, &tow_py_array_type)) return mend(Py_NewRef(object), &reading);
    if (tow_py_is_ndarray(object)) return mend(tow_py_read_ndarray(object, &reading), &reading);

    if (Py_EnterRecursiveCall(" while reading an array")) return NULL;
    PyObject *array = tow_py_is_nested(object) ? tow_py_read_nested(object, &reading)
                                               : read_by_adapter(object, &reading);
    if (!array && !PyErr_Occurred()) array = read_by_protocol(object, &reading);
    Py_LeaveRecursiveCall();
    return mend(array, &reading);
}

typedef PyObject *read_fn(PyObject *object, tow_py_request request);

static PyObject *read_onto_cpu(read_fn *read, PyObject *object, tow_py_request request) {
    request.traits |= TOW_ON_HOST;
    PyObject *array = read(object, request);
    if (!array || tow_py_array_of(array)->device.device_type == kDLCPU) return array;
    tow_array pinned = *tow_py_array_of(array);
    pinned.device = TOW_CPU;
    Py_SETREF(array, tow_py_view_part(&tow_py_array_type, array, pinned));
    return array;
}

/* A move is a copy, so none is asked for until it is known that the array will stay. */
static PyObject *read_onto(read_fn *read, PyObject *object, tow_py_request request,
                           DLDevice device) {
    if (device.device_type == kDLCPU) return read_onto_cpu(read, object, request);
    const tow_copy_rule copy = request.copy;
    if (copy == TOW_COPY_ALWAYS) request.copy = TOW_COPY_IF_NEEDED;
    PyObject *array = read(object, request);
    if (!array) return NULL;
    const DLDevice found = tow_py_array_of(array)->device;
    if (copy != TOW_COPY_ALWAYS && tow_device_equal(found, device)) return array;
    const bool allowed =
        tow_py_allow_copy(copy, "the array must go from the device '%s' to '%s'",
                          tow_device_name(found).text, tow_device_name(device).text);
    Py_SETREF(array, allowed ? tow_py_copy_to(array, false, TOW_ANY_DTYPE, device) : NULL);
    return array;
}

PyObject *tow_py_asarray_on(PyObject *object, tow_py_request request, DLDevice device) {
    return read_onto(tow_py_asarray, object, request, device);
}

static PyObject *on_device(read_fn *read, PyObject *object, tow_py_request request,
                           PyObject *name) {
    DLDevice device;
    if (name == Py_None) return read(object, request);
    return tow_py_device_parse(name, &device) ? read_onto(read, object, request, device) : NULL;
}

static PyObject *asarray(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count,
                         PyObject *keywords) {
    static const tow_py_signature signature = {"asarray", 1, 2, {"obj", "dtype", "device", "copy"}};
    PyObject *values[4];
    tow_py_request request = TOW_PY_AS_IT_IS;
    if (!tow_py_parse(&signature, args, count, keywords, values) ||
        !tow_py_dtype_parse(values[1], &request.dtype) ||
        !tow_py_copy_rule_parse(values[3], &request.copy))
        return NULL;
    return on_device(tow_py_asarray, values[0], request, values[2]);
}

/* An adapter still has its say, since DLPack alone drops a mask or a tensor's lazy negation. */
static PyObject *read_dlpack(PyObject *object, tow_py_request request) {
    static tow_py_name name = {.text = "__dlpack__"};
    if (Py_IS_TYPE(object, &tow_py_array_type) || tow_py_is_ndarray(object))
        return tow_py_asarray(object, request);
    tow_py_reading reading = {.request = request};
    PyObject *array = tow_py_read_capsule(object, &reading);
    if (!array && !PyErr_Occurred()) array = read_by_adapter(object, &reading);
    if (!array && !PyErr_Occurred()) array = tow_py_read_dlpack(object, &reading);
    if (!array && !PyErr_Occurred())
        PyErr_Format(PyExc_AttributeError, "an object of type '%s' has no %s: try asarray",
                     Py_TYPE(object)->tp_name, name.text);
    return mend(array, &reading);
}

static PyObject *from_dlpack(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count,
                             PyObject *keywords) {
    static const tow_py_signature signature = {"from_dlpack", 1, 1, {"obj", "device", "copy"}};
    PyObject *values[3];
    tow_py_request request = TOW_PY_AS_IT_IS;
    if (!tow_py_parse(&signature, args, count, keywords, values) ||
        !tow_py_copy_rule_parse(values[2], &request.copy))
        return NULL;
    return on_device(read_dlpack, values[0], request, values[1]);
}

/* The adapters' own way in. */
static PyObject *read_array(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count,
                            PyObject *keywords) {
    static const tow_py_signature signature = {
        "read", 1, 4, {"obj", "dtype", "copy", "on_host", "readonly", "keep"}};
    PyObject *values[6];
    tow_py_reading reading = {0};
    if (!tow_py_parse(&signature, args, count, keywords, values) ||
        !tow_py_dtype_parse(values[1], &reading.request.dtype) ||
        !tow_py_copy_rule_parse(values[2], &reading.request.copy))
        return NULL;
    reading.request.traits = values[3] == Py_True ? TOW_ON_HOST : 0;
    PyObject *array = tow_py_read_capsule(values[0], &reading);
    if (!array && !PyErr_Occurred()) array = read_by_protocol(values[0], &reading);
    if (array && array == values[0])
        Py_SETREF(array, tow_py_view_part(Py_TYPE(array), array, *tow_py_array_of(array)));
    if (!array || reading.copied) return mend(array, &reading);

    /* No one else has seen the Array yet. */
    tow_py_view *const view = (tow_py_view *)array;
    if (values[4] != Py_None) view->array->readonly = values[4] == Py_True;
    if (values[5] != Py_None) {
        PyObject *const keepers = PyTuple_Pack(2, values[5], view->base ? view->base : Py_None);
        if (keepers)
            Py_XSETREF(view->base, keepers);
        else
            Py_CLEAR(array);
    }
    return mend(array, &reading);
}

static PyObject *set_adapters(PyObject *Py_UNUSED(module), PyObject *mapping) {
    Py_XSETREF(adapters, Py_NewRef(mapping));
    Py_RETURN_NONE;
}

int tow_py_add_asarray(PyObject *module) {
    enum { FAST = METH_FASTCALL | METH_KEYWORDS };
    static PyMethodDef public[] = {
        {"asarray", TOW_PY_METHOD(asarray), FAST,
         "asarray(obj, dtype=None, *, device=None, copy=None)\n--\n\n"
         "An Array of any library's array, a buffer, a table of numbers, a number or nested "
         "lists.\n\n"
         "It shares memory where it can. With copy=True it never does, and with copy=False it\n"
         "shares or raises CopyNeeded."},
        {"from_dlpack", TOW_PY_METHOD(from_dlpack), FAST,
         "from_dlpack(obj, *, device=None, copy=None)\n--\n\n"
         "An Array of an object that has __dlpack__, or of a DLPack capsule."},
        {0},
    };
    static PyMethodDef private[] = {
        {"read", TOW_PY_METHOD(read_array), FAST, NULL},
        {"set_adapters", set_adapters, METH_O, NULL},
        {0},
    };
    return tow_py_add_public(module, public) < 0 ? -1 : PyModule_AddFunctions(module, private);
}

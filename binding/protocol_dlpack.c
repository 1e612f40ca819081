/* DLPack's Python protocol: capsules, the negotiation of versions and devices, and streams. */
#include "protocols.h"

#include "errors.h"
#include "python_calls.h"

#define LEGACY "dltensor"
#define VERSIONED "dltensor_versioned"
#define USED "used_"

static tow_py_name dlpack_method = {.text = "__dlpack__"};

static bool has_streams(DLDevice device) {
    return tow_device_is_gpu(device) || device.device_type == kDLROCM;
}

PyObject *tow_py_read_capsule(PyObject *object, tow_py_reading *reading) {
    if (!PyCapsule_CheckExact(object)) return NULL;
    reading->answered = true;
    const char *const given = PyCapsule_GetName(object), *const name = given ? given : "";
    const bool versioned = strcmp(name, VERSIONED) == 0;
    if (strcmp(name, USED LEGACY) == 0 || strcmp(name, USED VERSIONED) == 0)
        return TOW_PY_REFUSE("this DLPack capsule has already been used: each can be used once");
    if (!versioned && strcmp(name, LEGACY) != 0)
        return TOW_PY_REFUSE("a capsule named '%s' is not a DLPack tensor", name);

    void *const tensor = PyCapsule_GetPointer(object, name);
    if (!tensor || PyCapsule_SetName(object, versioned ? USED VERSIONED : USED LEGACY) < 0)
        return NULL;
    tow_array *array;
    tow_error error;
    const tow_status status = versioned ? tow_array_from_dlpack(tensor, &array, &error)
                                        : tow_array_from_legacy_dlpack(tensor, &array, &error);
    if (!tow_py_succeeded(status, &error)) return NULL;
    reading->copied = versioned && ((struct DLManagedTensorVersioned *)tensor)->flags &
                                       DLPACK_FLAG_BITMASK_IS_COPIED;
    /* A producer that is given no stream makes its data ready on the legacy default one. */
    PyObject *const result = tow_py_array_new(array, NULL);
    if (result && has_streams(array->device)) ((tow_py_view *)result)->stream = TOW_LEGACY_STREAM;
    return result;
}

enum { MAX_VERSION, COPY, DL_DEVICE, KEYWORD_COUNT };

/* The arguments of a request, made once. `names[i]` has the keywords up to i. */
static struct {
    PyObject *version;
    PyObject *cpu;
    PyObject *names[KEYWORD_COUNT];
} request;

/* A library's own subclass of TypeError is a refusal. */
static bool is_unknown_keyword(void) {
    return PyErr_Occurred() == PyExc_TypeError;
}

/* Each keyword is left out unless it matters, since older producers know none of them. */
static PyObject *ask(PyObject *method, tow_copy_rule copy, bool to_cpu) {
    PyObject *const values[] = {request.version, tow_py_copy_rule_object(copy), request.cpu};
    int last = copy == TOW_COPY_IF_NEEDED ? MAX_VERSION : COPY;
    if (to_cpu) last = DL_DEVICE;
    for (; last >= MAX_VERSION; last--) {
        PyObject *const capsule = PyObject_Vectorcall(method, values, 0, request.names[last]);
        if (capsule || to_cpu || !is_unknown_keyword()) return capsule;
        PyErr_Clear();
    }
    return PyObject_CallNoArgs(method);
}

static PyObject *fetch(PyObject *method, tow_copy_rule copy, bool to_cpu, tow_py_reading *reading) {
    PyObject *const capsule = ask(method, copy, to_cpu);
    if (!capsule) return NULL;
    reading->answered = true;
    PyObject *const array =
        PyCapsule_CheckExact(capsule)
            ? tow_py_read_capsule(capsule, reading)
            : TOW_PY_REFUSE("__dlpack__ must give a capsule, not %s", Py_TYPE(capsule)->tp_name);
    /* The capsule's destructor may be Python code. */
    const tow_py_pending pending = tow_py_pending_save();
    Py_DECREF(capsule);
    tow_py_pending_restore(pending);
    return array;
}

static bool is_on_device(PyObject *array) {
    return array && !tow_device_is_host(tow_py_array_of(array)->device);
}

PyObject *tow_py_read_dlpack(PyObject *object, tow_py_reading *reading) {
    PyObject *const method = tow_py_find(object, &dlpack_method);
    if (!method) return NULL;
    const tow_copy_rule copy = reading->request.copy;
    const bool to_cpu = reading->request.traits & TOW_ON_HOST;
    PyObject *array =
        fetch(method, copy == TOW_COPY_NEVER ? copy : TOW_COPY_IF_NEEDED, false, reading);
    /* Without a driver, only the producer can copy its data, or make a stream wait for it. */
    if (is_on_device(array) && (to_cpu || copy == TOW_COPY_ALWAYS) &&
        !tow_py_card_of(tow_py_array_of(array))) {
        Py_CLEAR(array);
        if (tow_py_allow_copy(copy, "the array must come from a device to the CPU"))
            array = fetch(method, copy, to_cpu, reading);
    }
    if (is_on_device(array)) ((tow_py_view *)array)->base = Py_NewRef(object);
    Py_DECREF(method);
    if (!array || !reading->copied || copy != TOW_COPY_NEVER) return array;
    Py_DECREF(array);
    tow_py_allow_copy(copy, "the producer gave a copy");
    return NULL;
}

static void delete_unused(PyObject *capsule) {
    if (PyCapsule_IsValid(capsule, VERSIONED)) {
        struct DLManagedTensorVersioned *const tensor = PyCapsule_GetPointer(capsule, VERSIONED);
        tensor->deleter(tensor);
    } else if (PyCapsule_IsValid(capsule, LEGACY)) {
        DLManagedTensor *const tensor = PyCapsule_GetPointer(capsule, LEGACY);
        tensor->deleter(tensor);
    }
}

static PyObject *versioned_capsule(const tow_array *array, bool copied) {
    struct DLManagedTensorVersioned *tensor;
    tow_error error;
    if (!tow_py_succeeded(tow_array_to_dlpack(array, &tensor, &error), &error)) return NULL;
    if (copied) tensor->flags |= DLPACK_FLAG_BITMASK_IS_COPIED;
    PyObject *const capsule = PyCapsule_New(tensor, VERSIONED, delete_unused);
    if (!capsule) tensor->deleter(tensor);
    return capsule;
}

static PyObject *legacy_capsule(const tow_array *array) {
    DLManagedTensor *tensor;
    tow_error error;
    if (!tow_py_succeeded(tow_array_to_legacy_dlpack(array, &tensor, &error), &error)) return NULL;
    PyObject *const capsule = PyCapsule_New(tensor, LEGACY, delete_unused);
    if (!capsule) tensor->deleter(tensor);
    return capsule;
}

static bool parse_pair(PyObject *object, const char *name, long pair[2]) {
    if (object == Py_None) return true;
    if (!PyTuple_Check(object) || PyTuple_GET_SIZE(object) != 2) {
        PyErr_Format(PyExc_TypeError, "%s is None or a tuple of two integers, not %R", name,
                     object);
        return false;
    }
    for (int i = 0; i < 2 && !PyErr_Occurred(); i++)
        pair[i] = PyLong_AsLong(PyTuple_GET_ITEM(object, i));
    return !PyErr_Occurred();
}

/* For a device whose driver towpath lacks. */
static bool ask_producer_to_order(const tow_py_view *view, PyObject *stream) {
    PyObject *const method = view->base ? tow_py_find(view->base, &dlpack_method) : NULL;
    if (!method) {
        if (!PyErr_Occurred())
            PyErr_Format(tow_py_exchange_error,
                         "the data may still be being written on stream %zu, and towpath cannot "
                         "make stream %R wait for that one: use the same stream, or synchronise "
                         "it and pass stream=-1",
                         view->stream, stream);
        return false;
    }
    PyObject *const keywords =
        Py_BuildValue("{sOsO}", "stream", stream, "max_version", request.version);
    PyObject *capsule = keywords ? PyObject_VectorcallDict(method, NULL, 0, keywords) : NULL;
    if (keywords && !capsule && is_unknown_keyword()) {
        PyErr_Clear();
        if (PyDict_DelItemString(keywords, "max_version") == 0)
            capsule = PyObject_VectorcallDict(method, NULL, 0, keywords);
    }
    Py_XDECREF(capsule);
    Py_XDECREF(keywords);
    Py_DECREF(method);
    return capsule;
}

enum { NO_WAIT = -1 };

/* Gives CUDA's number for it. ROCm calls the default stream 0, and has no 1 or 2. */
static bool parse_stream(PyObject *stream, bool is_rocm, long long *number) {
    *number = TOW_LEGACY_STREAM;
    if (stream == Py_None) return true;
    const long long given = PyLong_AsLongLong(stream);
    if (PyErr_Occurred()) return false;
    if (is_rocm && given == 0) return true;
    *number = given;
    if (given == NO_WAIT || given > (is_rocm ? TOW_PER_THREAD_STREAM : 0)) return true;
    PyErr_Format(tow_py_exchange_error, "a %s, not %R",
                 is_rocm ? "ROCm stream is None, -1, 0 or above 2"
                         : "CUDA stream is None, -1 or positive",
                 stream);
    return false;
}

/* Makes the data safe to use on the consumer's stream. */
static bool order_before(PyObject *array, PyObject *stream) {
    const tow_py_view *const view = (tow_py_view *)array;
    const DLDevice device = view->array->device;
    const tow_stream pending = tow_py_view_stream(array);
    if (stream == Py_None && pending <= TOW_LEGACY_STREAM) return true;
    if (device.device_type == kDLCPU) {
        PyErr_Format(tow_py_exchange_error, "stream must be None on the CPU, not %R", stream);
        return false;
    }
    if (!has_streams(device))
        return tow_device_is_host(device) || ask_producer_to_order(view, stream);
    long long number;
    if (!parse_stream(stream, device.device_type == kDLROCM, &number)) return false;
    if (number == NO_WAIT || pending == TOW_NO_STREAM || pending == (tow_stream)number) return true;
    const tow_card *const card = tow_py_card_of(tow_py_array_of(array));
    tow_error error;
    if (card)
        return tow_py_succeeded(tow_card_order(card, pending, (tow_stream)number, &error), &error);
    /* The per-thread default stream waits for the legacy one. */
    return (pending == TOW_LEGACY_STREAM && number == TOW_PER_THREAD_STREAM) ||
           ask_producer_to_order(view, stream);
}

/* PyTorch aborts the process on a negative stride, and the protocol does not say who is asking. */
static bool is_called_by_torch(void) {
    PyObject *const globals = PyEval_GetGlobals();
    PyObject *const module = globals ? PyDict_GetItemString(globals, "__name__") : NULL;
    return module && PyUnicode_Check(module) &&
           PyUnicode_CompareWithASCIIString(module, "torch.utils.dlpack") == 0;
}

static PyObject *fit_for_export(PyObject *self, tow_copy_rule copy, DLDevice device) {
    const tow_array *const array = tow_py_array_of(self);
    tow_py_request wanted = {TOW_ANY_DTYPE, copy, TOW_WHOLE_STEPS};
    if (!tow_array_is(array, TOW_FORWARD) && is_called_by_torch()) wanted.traits |= TOW_FORWARD;
    if (tow_device_equal(device, array->device)) return tow_py_asarray(self, wanted);
    return tow_py_asarray_on(self, wanted, device);
}

static bool can_reach(DLDevice device) {
    const tow_card *card;
    return tow_device_equal(device, TOW_CPU) ||
           (device.device_id >= 0 && tow_card_open(device, &card, NULL) == TOW_OK);
}

PyObject *tow_py_export_dlpack(PyObject *self, PyObject *const *args, Py_ssize_t count,
                               PyObject *keywords) {
    static const tow_py_signature signature = {
        "__dlpack__", 0, 0, {"stream", "max_version", "dl_device", "copy"}};
    PyObject *values[4];
    const DLDevice own = tow_device_shown(tow_py_array_of(self)->device);
    long version[2] = {0, 0}, device[2] = {own.device_type, own.device_id};
    tow_copy_rule copy;
    if (!tow_py_parse(&signature, args, count, keywords, values) ||
        !parse_pair(values[1], "max_version", version) ||
        !parse_pair(values[2], "dl_device", device) || !tow_py_copy_rule_parse(values[3], &copy))
        return NULL;
    const DLDevice wanted = {(DLDeviceType)device[0], (int32_t)device[1]};
    const bool is_exact = wanted.device_type == device[0] && wanted.device_id == device[1];
    if (!is_exact || !(tow_device_equal(wanted, own) || can_reach(wanted)))
        return TOW_PY_REFUSE(
            "the array is on DLPack device (%d, %d), and towpath cannot move it to %R",
            (int)own.device_type, own.device_id, values[2]);

    PyObject *const fitted = fit_for_export(self, copy, wanted);
    const bool is_ready = fitted && order_before(fitted, values[0]);
    tow_array *const lent = is_ready ? tow_py_array_lend(fitted) : NULL;
    const bool copied =
        is_ready && fitted != self &&
        (copy == TOW_COPY_ALWAYS || tow_py_array_of(fitted)->data != tow_py_array_of(self)->data);
    Py_XDECREF(fitted);
    if (!lent) return NULL;
    lent->device = tow_device_shown(lent->device);
    PyObject *const capsule =
        version[0] >= DLPACK_MAJOR_VERSION ? versioned_capsule(lent, copied) : legacy_capsule(lent);
    tow_array_free(lent);
    return capsule;
}

PyObject *tow_py_export_dlpack_device(PyObject *self, PyObject *Py_UNUSED(none)) {
    const DLDevice device = tow_device_shown(tow_py_array_of(self)->device);
    return Py_BuildValue("ii", (int)device.device_type, device.device_id);
}

int tow_py_add_dlpack(PyObject *Py_UNUSED(module)) {
    request.version = Py_BuildValue("ii", DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION);
    request.cpu = Py_BuildValue("ii", kDLCPU, 0);
    PyObject *const all =
        Py_BuildValue("NNN", PyUnicode_InternFromString("max_version"),
                      PyUnicode_InternFromString("copy"), PyUnicode_InternFromString("dl_device"));
    for (int i = 0; all && i < KEYWORD_COUNT; i++)
        request.names[i] = PyTuple_GetSlice(all, 0, i + 1);
    Py_XDECREF(all);
    return PyErr_Occurred() ? -1 : 0;
}

/* NVIDIA's driver. Each card is used through its primary context, which CuPy and PyTorch use too. A
 * call pushes that context and pops it again, so it works on any thread and leaves the thread's own
 * choice of card alone. A forked child cannot use CUDA, and so never calls it. */
#include "device/cuda/driver.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/hash.h"
#include "device/cuda/api.h"
#include "device/cuda/compiler.h"
#include "device/driver.h"
#include "os/library.h"
#include "os/thread.h"

enum { MOST_CARDS = 64, OLDEST_ARCHITECTURE = 70, BUCKETS = 1024 };

typedef struct card {
    CUcontext context;
    int architecture;
} card;

/* A kernel that is loaded on a card, which it stays. */
typedef struct loaded {
    const tow_device_kernel *kernel;
    int32_t choices[TOW_CHOICES];
    int ordinal;
    CUfunction function;
    struct loaded *next;
} loaded;

static pthread_once_t once = PTHREAD_ONCE_INIT;
static tow_error why_unusable; /* Empty if the driver has started. */
static tow_cuda_api cuda;
static int version, card_count;
static card cards[MOST_CARDS];
static loaded *_Atomic buckets[BUCKETS];

static tow_status check(CUresult result, const char *call, tow_error *error) {
    if (result == TOW_CUDA_SUCCESS) return TOW_OK;
    const char *reason = NULL;
    cuda.cuGetErrorString(result, &reason);
    tow_error_set(error, "CUDA error %u in %s: %s", result, call, reason ? reason : "unknown");
    return result == TOW_CUDA_ERROR_OUT_OF_MEMORY ? TOW_NO_MEMORY : TOW_DEVICE_FAILED;
}

#define CALL(error, name, ...) check(cuda.name(__VA_ARGS__), #name, error)

static tow_status enter(int ordinal, tow_error *error) {
    if (*why_unusable.message) return TOW_FAIL_DEVICE(error, "%s", why_unusable.message);
    return CALL(error, cuCtxPushCurrent, cards[ordinal].context);
}

static tow_status leave(tow_status status) {
    CUcontext popped;
    cuda.cuCtxPopCurrent(&popped);
    return status;
}

/* NOLINTBEGIN(performance-no-int-to-ptr): CUDA has addresses as integers, and streams as pointers.
 */
static CUstream stream_of(tow_stream stream) {
    return (CUstream)stream;
}

static void *pointer_of(CUdeviceptr address) {
    return (void *)address;
}
/* NOLINTEND(performance-no-int-to-ptr) */

static void disown_in_child(void) {
    static const tow_error forked = {"CUDA cannot be used in a process that was forked after using "
                                     "it: start workers with the 'spawn' method"};
    why_unusable = forked;
}

static tow_status start(tow_error *error) {
#define SYMBOL(name, suffix, result, parameters) {#name #suffix, offsetof(tow_cuda_api, name)},
    static const tow_symbol symbols[] = {TOW_CUDA_FUNCTIONS(SYMBOL)};
    void *const library = tow_library_open("libcuda.so.1");
    if (!library)
        return TOW_FAIL_DEVICE(error, "NVIDIA's driver is missing (%s)", tow_library_failure());
    const char *const missing =
        tow_library_bind(library, symbols, sizeof symbols / sizeof *symbols, &cuda);
    if (missing) return TOW_FAIL_DEVICE(error, "NVIDIA's driver is too old: it lacks %s", missing);
    TOW_TRY(CALL(error, cuDriverGetVersion, &version));
    if (version / 1000 < TOW_OLDEST_CUDA)
        return TOW_FAIL_DEVICE(error,
                               "NVIDIA's driver is for CUDA %d.%d, and towpath needs %d or later",
                               version / 1000, version % 1000 / 10, TOW_OLDEST_CUDA);
    TOW_TRY(CALL(error, cuInit, 0));
    pthread_atfork(NULL, NULL, disown_in_child);
    return CALL(error, cuDeviceGetCount, &card_count);
}

static void start_once(void) {
    start(&why_unusable);
}

static tow_status open_card(int ordinal, tow_card_facts *facts, tow_error *error) {
    pthread_once(&once, start_once);
    if (*why_unusable.message) return TOW_FAIL_DEVICE(error, "%s", why_unusable.message);
    if (ordinal >= card_count || ordinal >= MOST_CARDS)
        return TOW_FAIL_DEVICE(error, "there is no GPU %d: NVIDIA's driver sees %d", ordinal,
                               card_count);
    CUdevice device;
    char name[96] = "";
    int major, minor;
    TOW_TRY(CALL(error, cuDeviceGet, &device, ordinal));
    TOW_TRY(CALL(error, cuDeviceGetName, name, sizeof name - 1, device));
    TOW_TRY(CALL(error, cuDeviceGetAttribute, &major,
                 TOW_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
    TOW_TRY(CALL(error, cuDeviceGetAttribute, &minor,
                 TOW_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device));
    TOW_TRY(CALL(error, cuDeviceGetAttribute, &facts->processors,
                 TOW_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device));
    const int architecture = 10 * major + minor;
    if (architecture < OLDEST_ARCHITECTURE)
        return TOW_FAIL_DEVICE(error, "the %s is sm_%d, and towpath needs sm_%d or later", name,
                               architecture, OLDEST_ARCHITECTURE);
    TOW_TRY(tow_compiler_open(version / 1000, error));
    snprintf(facts->description, sizeof facts->description, "%s, sm_%d, CUDA %d.%d", name,
             architecture, version / 1000, version % 1000 / 10);
    cards[ordinal].architecture = architecture;
    return CALL(error, cuDevicePrimaryCtxRetain, &cards[ordinal].context, device);
}

static CUresult ask_ordinal(const void *address, int *ordinal) {
    return cuda.cuPointerGetAttribute(ordinal, TOW_CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                                      (uintptr_t)address);
}

/* A context costs memory on its card, so one is made only if the driver insists. Any will do. */
static tow_status find_ordinal(const void *address, int *ordinal) {
    const CUresult result = ask_ordinal(address, ordinal);
    if (result != TOW_CUDA_ERROR_INVALID_CONTEXT) return check(result, "", NULL);
    CUdevice device;
    CUcontext context;
    TOW_TRY(CALL(NULL, cuDeviceGet, &device, 0));
    TOW_TRY(CALL(NULL, cuDevicePrimaryCtxRetain, &context, device));
    TOW_TRY(CALL(NULL, cuCtxPushCurrent, context));
    return leave(check(ask_ordinal(address, ordinal), "", NULL));
}

int tow_cuda_count(void) {
    pthread_once(&once, start_once);
    return *why_unusable.message ? 0 : card_count;
}

int tow_cuda_locate(const void *address) {
    pthread_once(&once, start_once);
    int ordinal;
    const bool is_known = !*why_unusable.message && find_ordinal(address, &ordinal) == TOW_OK;
    return is_known && ordinal > 0 ? ordinal : 0;
}

static tow_status measure(int ordinal, tow_card_memory *memory, tow_error *error) {
    size_t unused, total;
    TOW_TRY(enter(ordinal, error));
    TOW_TRY(leave(CALL(error, cuMemGetInfo, &unused, &total)));
    *memory = (tow_card_memory){(int64_t)unused, (int64_t)total};
    return TOW_OK;
}

static tow_status allocate(int ordinal, tow_space space, int64_t size, void **out,
                           tow_error *error) {
    TOW_TRY(enter(ordinal, error));
    if (space == TOW_SPACE_PINNED)
        return leave(CALL(error, cuMemHostAlloc, out, (size_t)size, TOW_CU_MEMHOSTALLOC_PORTABLE));
    CUdeviceptr address;
    TOW_TRY(leave(space == TOW_SPACE_MANAGED ? CALL(error, cuMemAllocManaged, &address,
                                                    (size_t)size, TOW_CU_MEM_ATTACH_GLOBAL)
                                             : CALL(error, cuMemAlloc, &address, (size_t)size)));
    *out = pointer_of(address);
    return TOW_OK;
}

static void free_memory(int ordinal, tow_space space, void *address) {
    if (enter(ordinal, NULL) != TOW_OK) return;
    leave(space == TOW_SPACE_PINNED ? CALL(NULL, cuMemFreeHost, address)
                                    : CALL(NULL, cuMemFree, (uintptr_t)address));
}

/* With unified addressing, which every 64-bit Linux has, the driver tells the sides apart. */
static tow_status copy(int ordinal, tow_stream stream, void *to, const void *from, int64_t size,
                       tow_error *error) {
    TOW_TRY(enter(ordinal, error));
    return leave(CALL(error, cuMemcpyAsync, (uintptr_t)to, (uintptr_t)from, (size_t)size,
                      stream_of(stream)));
}

static tow_status fill(int ordinal, tow_stream stream, void *to, uint8_t byte, int64_t size,
                       tow_error *error) {
    TOW_TRY(enter(ordinal, error));
    return leave(
        CALL(error, cuMemsetD8Async, (uintptr_t)to, byte, (size_t)size, stream_of(stream)));
}

static tow_status load(loaded *wanted, tow_error *error) {
    tow_image image;
    TOW_TRY(tow_compile(wanted->kernel, wanted->choices, cards[wanted->ordinal].architecture,
                        &image, error));
    CUmodule module;
    tow_status status = CALL(error, cuModuleLoadData, &module, image.bytes);
    free(image.bytes);
    TOW_TRY(status);
    /* The driver loads lazily, so a full card may fail only here, and the launch is then retried.
     */
    status = CALL(error, cuModuleGetFunction, &wanted->function, module, image.entry);
    if (status != TOW_OK) cuda.cuModuleUnload(module);
    return status;
}

/* The lists only grow, so they need no lock. Two threads that race may both load a kernel. */
static tow_status find_function(int ordinal, const tow_launch *what, CUfunction *out,
                                tow_error *error) {
    loaded wanted = {.kernel = what->kernel, .ordinal = ordinal};
    memcpy(wanted.choices, what->choices, sizeof wanted.choices);
    const uint64_t chosen = tow_hash_bytes((const char *)wanted.choices, sizeof wanted.choices);
    loaded *_Atomic *const bucket =
        &buckets[tow_hash_words(chosen, (uintptr_t)what->kernel) % BUCKETS];
    for (const loaded *each = *bucket; each; each = each->next) {
        if (each->kernel != what->kernel || each->ordinal != ordinal ||
            memcmp(each->choices, what->choices, sizeof each->choices) != 0)
            continue;
        *out = each->function;
        return TOW_OK;
    }
    TOW_TRY(load(&wanted, error));
    loaded *const kept = malloc(sizeof *kept);
    if (!kept) return TOW_LACK_MEMORY(error);
    *kept = wanted;
    while (!atomic_compare_exchange_weak(bucket, &kept->next, kept)) continue;
    *out = wanted.function;
    return TOW_OK;
}

static tow_status launch(int ordinal, tow_stream stream, const tow_launch *what, tow_error *error) {
    TOW_TRY(enter(ordinal, error));
    CUfunction function;
    const tow_status status = find_function(ordinal, what, &function, error);
    if (status != TOW_OK) return leave(status);
    void *parameters[] = {(void *)what->arguments};
    return leave(CALL(error, cuLaunchKernel, function, (unsigned)what->blocks, 1, 1,
                      (unsigned)what->threads, 1, 1, 0, stream_of(stream), parameters, NULL));
}

static tow_status add_stream(int ordinal, tow_stream *out, tow_error *error) {
    CUstream stream;
    TOW_TRY(enter(ordinal, error));
    TOW_TRY(leave(CALL(error, cuStreamCreate, &stream, TOW_CU_STREAM_NON_BLOCKING)));
    *out = (tow_stream)stream;
    return TOW_OK;
}

static tow_status wait_for(int ordinal, tow_stream stream, tow_error *error) {
    TOW_TRY(enter(ordinal, error));
    return leave(stream == TOW_NO_STREAM ? check(cuda.cuCtxSynchronize(), "cuCtxSynchronize", error)
                                         : CALL(error, cuStreamSynchronize, stream_of(stream)));
}

static tow_status record(int ordinal, tow_stream stream, tow_event **out, tow_error *error) {
    TOW_TRY(enter(ordinal, error));
    CUevent event;
    tow_status status = CALL(error, cuEventCreate, &event, TOW_CU_EVENT_DISABLE_TIMING);
    if (status != TOW_OK) return leave(status);
    status = CALL(error, cuEventRecord, event, stream_of(stream));
    if (status == TOW_OK)
        *out = (tow_event *)event;
    else
        cuda.cuEventDestroy(event);
    return leave(status);
}

static tow_status follow(int ordinal, tow_stream stream, tow_event *event, tow_error *error) {
    TOW_TRY(enter(ordinal, error));
    return leave(CALL(error, cuStreamWaitEvent, stream_of(stream), (CUevent)event, 0));
}

static void forget(int ordinal, tow_event *event) {
    if (enter(ordinal, NULL) == TOW_OK) leave(CALL(NULL, cuEventDestroy, (CUevent)event));
}

const tow_driver tow_cuda_driver = {
    .open = open_card,
    .measure = measure,
    .allocate = allocate,
    .free = free_memory,
    .copy = copy,
    .fill = fill,
    .launch = launch,
    .add_stream = add_stream,
    .wait = wait_for,
    .record = record,
    .follow = follow,
    .forget = forget,
};

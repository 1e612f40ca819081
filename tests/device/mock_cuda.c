/* A libcuda for machines without one. The real cuda.h gives its functions their symbols and types,
 * and the emulator does their work. It refuses what the driver's documentation rules out: a call
 * before cuInit or without a context, another context's function, an empty allocation.
 *
 * MOCK_CUDA_CARDS, MOCK_CUDA_VERSION and MOCK_CUDA_ARCHITECTURE describe the machine, and
 * MOCK_CUDA_CODE_BYTES is the free memory that loading a kernel needs. */
#include <cuda.h>
#include <elf.h>
#include <stdio.h>
#include <string.h>

#include "device/cuda/embedded.h"
#include "device/emulator/parts.h"

/* NOLINTBEGIN(performance-no-int-to-ptr, readability-inconsistent-declaration-parameter-name) */

enum { CAPACITY = 256 << 20, MOST_DEPTH = 8 };

struct CUctx_st {
    int ordinal;
};

struct CUmod_st {
    CUcontext context;
    size_t size;
    char image[];
};

struct CUfunc_st {
    CUcontext context;
    tow_launch launch;
};

struct CUevent_st {
    tow_event point; /* All zeros until it is recorded. */
};

static const tow_driver *const emulator = &tow_emulator_driver;
static struct CUctx_st contexts[TOW_EMULATED_CARDS] = {{0}, {1}};
static int8_t ordinals[1 << TOW_SLOT_BITS];
static bool is_started;
static _Atomic int module_count;
static _Thread_local CUcontext stack[MOST_DEPTH];
static _Thread_local int depth;
static _Thread_local tow_error error;

#define CONTEXT (stack[depth - 1])
#define NEED(condition, result)                                                                    \
    do {                                                                                           \
        if (!(condition)) return (snprintf(error.message, sizeof error.message, #result), result); \
    } while (0)
#define NEED_CONTEXT() NEED(depth > 0, CUDA_ERROR_INVALID_CONTEXT)

/* NOLINTBEGIN(misc-use-internal-linkage): the tests call these by name. */
int mock_cuda_depth(void) {
    return depth;
}

int mock_cuda_modules(void) {
    return module_count;
}

int64_t mock_cuda_fail_after(int64_t count) {
    return tow_emulator_fail_after(count);
}
/* NOLINTEND(misc-use-internal-linkage) */

static int setting(const char *name, int otherwise) {
    const char *const text = getenv(name);
    return text ? (int)strtol(text, NULL, 10) : otherwise;
}

static CUresult result_of(tow_status status) {
    if (status == TOW_OK) return CUDA_SUCCESS;
    return status == TOW_NO_MEMORY ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_ERROR_ILLEGAL_ADDRESS;
}

CUresult cuGetErrorString(CUresult result, const char **text) {
    (void)result;
    *text = error.message;
    return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *version) {
    *version = setting("MOCK_CUDA_VERSION", CUDA_VERSION);
    return CUDA_SUCCESS;
}

CUresult cuInit(unsigned flags) {
    NEED(flags == 0, CUDA_ERROR_INVALID_VALUE);
    NEED(setting("MOCK_CUDA_CARDS", 1) > 0, CUDA_ERROR_NO_DEVICE);
    tow_emulator_set_capacity(CAPACITY);
    is_started = true;
    return CUDA_SUCCESS;
}

/* NVRTC asks any driver that it finds for this, to keep a cache of its own. */
CUresult cuGetExportTable(const void **table, const CUuuid *id) {
    (void)id;
    *table = NULL;
    return CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuDeviceGetCount(int *count) {
    NEED(is_started, CUDA_ERROR_NOT_INITIALIZED);
    *count = setting("MOCK_CUDA_CARDS", TOW_EMULATED_CARDS);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    NEED(is_started, CUDA_ERROR_NOT_INITIALIZED);
    NEED(ordinal >= 0 && ordinal < TOW_EMULATED_CARDS, CUDA_ERROR_INVALID_DEVICE);
    *device = ordinal;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int length, CUdevice device) {
    snprintf(name, (size_t)length, "Mock GPU %d", device);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
    const int architecture = setting("MOCK_CUDA_ARCHITECTURE", device ? 90 : 80);
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: *value = architecture / 10; break;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: *value = architecture % 10; break;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: *value = 3; break;
    default: return CUDA_ERROR_INVALID_VALUE;
    }
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    *context = &contexts[device];
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context) {
    NEED(context && depth < MOST_DEPTH, CUDA_ERROR_INVALID_CONTEXT);
    stack[depth++] = context;
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *context) {
    NEED_CONTEXT();
    *context = stack[--depth];
    return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize(void) {
    NEED_CONTEXT();
    return result_of(emulator->wait(CONTEXT->ordinal, TOW_NO_STREAM, &error));
}

CUresult cuMemGetInfo(size_t *unused, size_t *total) {
    NEED_CONTEXT();
    tow_card_memory memory = {0};
    const tow_status status = emulator->measure(CONTEXT->ordinal, &memory, &error);
    *unused = (size_t)memory.free;
    *total = (size_t)memory.total;
    return result_of(status);
}

static CUresult allocate(tow_space space, size_t size, void **out) {
    NEED_CONTEXT();
    NEED(size > 0, CUDA_ERROR_INVALID_VALUE);
    const tow_status status =
        emulator->allocate(CONTEXT->ordinal, space, (int64_t)size, out, &error);
    if (status == TOW_OK && space != TOW_SPACE_PINNED)
        ordinals[tow_address_slot(*out)] = (int8_t)CONTEXT->ordinal;
    return result_of(status);
}

static CUresult allocate_on_card(tow_space space, size_t size, CUdeviceptr *out) {
    void *address = NULL;
    const CUresult result = allocate(space, size, &address);
    *out = (uintptr_t)address;
    return result;
}

CUresult cuMemAlloc(CUdeviceptr *out, size_t size) {
    return allocate_on_card(TOW_SPACE_DEVICE, size, out);
}

CUresult cuMemAllocManaged(CUdeviceptr *out, size_t size, unsigned flags) {
    NEED(flags == CU_MEM_ATTACH_GLOBAL, CUDA_ERROR_INVALID_VALUE);
    return allocate_on_card(TOW_SPACE_MANAGED, size, out);
}

CUresult cuMemHostAlloc(void **out, size_t size, unsigned flags) {
    NEED(flags == CU_MEMHOSTALLOC_PORTABLE, CUDA_ERROR_INVALID_VALUE);
    return allocate(TOW_SPACE_PINNED, size, out);
}

static bool is_on_card(CUdeviceptr address) {
    return tow_address_has((void *)address, TOW_GLOBAL_MARK);
}

CUresult cuMemFree(CUdeviceptr address) {
    NEED_CONTEXT();
    NEED(is_on_card(address), CUDA_ERROR_INVALID_VALUE);
    emulator->free(CONTEXT->ordinal, TOW_SPACE_DEVICE, (void *)address);
    return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void *address) {
    NEED_CONTEXT();
    NEED(!is_on_card((uintptr_t)address), CUDA_ERROR_INVALID_VALUE);
    emulator->free(CONTEXT->ordinal, TOW_SPACE_PINNED, address);
    return CUDA_SUCCESS;
}

CUresult cuPointerGetAttribute(void *value, CUpointer_attribute attribute, CUdeviceptr address) {
    NEED_CONTEXT();
    NEED(attribute == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL && is_on_card(address),
         CUDA_ERROR_INVALID_VALUE);
    *(int *)value = (int)ordinals[tow_address_slot((void *)address)];
    return CUDA_SUCCESS;
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
    NEED_CONTEXT();
    return result_of(emulator->copy(CONTEXT->ordinal, (tow_stream)stream, (void *)to, (void *)from,
                                    (int64_t)size, &error));
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char byte, size_t size, CUstream stream) {
    NEED_CONTEXT();
    return result_of(emulator->fill(CONTEXT->ordinal, (tow_stream)stream, (void *)to, byte,
                                    (int64_t)size, &error));
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    NEED_CONTEXT();
    const Elf64_Ehdr *const header = image;
    const bool is_cubin = memcmp(image, ELFMAG, SELFMAG) == 0;
    NEED(is_cubin ? header->e_machine == EM_CUDA : strstr(image, ".target sm_") != NULL,
         CUDA_ERROR_INVALID_IMAGE);
    const size_t size = is_cubin ? header->e_shoff : strlen(image);
    *module = malloc(sizeof **module + size);
    NEED(*module, CUDA_ERROR_OUT_OF_MEMORY);
    **module = (struct CUmod_st){CONTEXT, size};
    memcpy((*module)->image, image, size);
    module_count++;
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) {
    NEED_CONTEXT();
    free(module);
    module_count--;
    return CUDA_SUCCESS;
}

/* An entry's name says which kernel it is, and with what choices. */
static bool parse_entry(const char *name, tow_launch *launch) {
    char prefix[160];
    const int length = snprintf(prefix, sizeof prefix, "tow_%s", launch->kernel->name);
    if (strncmp(name, prefix, (size_t)length) != 0) return false;
    char *rest = (char *)name + length;
    for (int i = 0; i < TOW_CHOICES && *rest == '_'; i++)
        launch->choices[i] = (int32_t)strtol(rest + 1, &rest, 10);
    return !*rest;
}

/* Code reaches the card only here, as under lazy loading, which is the default. */
CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    NEED_CONTEXT();
    tow_card_memory memory = {0};
    const int code_bytes = setting("MOCK_CUDA_CODE_BYTES", 0);
    if (code_bytes) emulator->measure(CONTEXT->ordinal, &memory, &error);
    NEED(memory.free >= code_bytes, CUDA_ERROR_OUT_OF_MEMORY);
    NEED(memmem(module->image, module->size, name, strlen(name)), CUDA_ERROR_NOT_FOUND);
    for (const tow_embedded_kernel *each = tow_embedded_kernels; each->kernel; each++) {
        tow_launch launch = {.kernel = each->kernel};
        if (!parse_entry(name, &launch)) continue;
        *function = malloc(sizeof **function);
        NEED(*function, CUDA_ERROR_OUT_OF_MEMORY);
        **function = (struct CUfunc_st){module->context, launch};
        return CUDA_SUCCESS;
    }
    return CUDA_ERROR_NOT_FOUND;
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned blocks_y, unsigned blocks_z,
                        unsigned threads, unsigned threads_y, unsigned threads_z, unsigned shared,
                        CUstream stream, void **parameters, void **extra) {
    NEED_CONTEXT();
    NEED(function->context == CONTEXT, CUDA_ERROR_INVALID_HANDLE);
    NEED(blocks_y * blocks_z * threads_y * threads_z == 1 && !shared && !extra,
         CUDA_ERROR_INVALID_VALUE);
    tow_launch launch = function->launch;
    launch.arguments = parameters[0];
    launch.blocks = blocks;
    launch.threads = (int32_t)threads;
    return result_of(emulator->launch(CONTEXT->ordinal, (tow_stream)stream, &launch, &error));
}

CUresult cuStreamCreate(CUstream *out, unsigned flags) {
    NEED_CONTEXT();
    NEED(flags == CU_STREAM_NON_BLOCKING, CUDA_ERROR_INVALID_VALUE);
    tow_stream stream;
    const tow_status status = emulator->add_stream(CONTEXT->ordinal, &stream, &error);
    *out = (CUstream)stream;
    return result_of(status);
}

CUresult cuStreamSynchronize(CUstream stream) {
    NEED_CONTEXT();
    return result_of(emulator->wait(CONTEXT->ordinal, (tow_stream)stream, &error));
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
    NEED_CONTEXT();
    NEED(flags == CU_EVENT_WAIT_DEFAULT, CUDA_ERROR_INVALID_VALUE);
    return result_of(emulator->follow(CONTEXT->ordinal, (tow_stream)stream, &event->point, &error));
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
    NEED_CONTEXT();
    NEED(flags == CU_EVENT_DISABLE_TIMING, CUDA_ERROR_INVALID_VALUE);
    *event = calloc(1, sizeof **event);
    return *event ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
    NEED_CONTEXT();
    tow_event *now;
    const tow_status status = emulator->record(CONTEXT->ordinal, (tow_stream)stream, &now, &error);
    if (status != TOW_OK) return result_of(status);
    event->point = *now;
    emulator->forget(CONTEXT->ordinal, now);
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent event) {
    free(event);
    return CUDA_SUCCESS;
}

/* NOLINTEND(performance-no-int-to-ptr, readability-inconsistent-declaration-parameter-name) */

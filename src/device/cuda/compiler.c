#include "device/cuda/compiler.h"

#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device/cuda/api.h"
#include "device/cuda/cache.h"
#include "device/cuda/embedded.h"
#include "os/library.h"

enum { MOST_SITES = 64, MOST_ARCHITECTURES = 256 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static char *sites[MOST_SITES];
static int site_count;

/* Set once, by the first opening that succeeds. */
static tow_nvrtc_api nvrtc;
static int version[2], architectures[MOST_ARCHITECTURES], architecture_count;

void tow_compiler_add_site(const char *folder) {
    pthread_mutex_lock(&mutex);
    char *const copy = site_count < MOST_SITES ? strdup(folder) : NULL;
    if (copy) sites[site_count++] = copy;
    pthread_mutex_unlock(&mutex);
}

static tow_status check(nvrtcResult result, tow_error *error) {
    if (result == TOW_NVRTC_SUCCESS) return TOW_OK;
    return TOW_FAIL_DEVICE(error, "NVRTC failed: %s", nvrtc.nvrtcGetErrorString(result));
}

static void *open_in(const char *folder, const char *below, int major) {
    char path[PATH_MAX];
    const bool fits = folder && snprintf(path, sizeof path, "%s%slibnvrtc.so.%d", folder, below,
                                         major) < (int)sizeof path;
    return fits ? tow_library_open(path) : NULL;
}

static void *find_library(int major) {
    const char *const wheel = major == 12 ? "/nvidia/cuda_nvrtc/lib/" : "/nvidia/cu13/lib/";
    const char *const toolkits[] = {secure_getenv("CUDA_HOME"), secure_getenv("CUDA_PATH"),
                                    "/usr/local/cuda"};
    void *library = NULL;
    for (int i = 0; !library && i < site_count; i++) library = open_in(sites[i], wheel, major);
    if (!library) library = open_in("", "", major);
    for (size_t i = 0; !library && i < sizeof toolkits / sizeof *toolkits; i++)
        library = open_in(toolkits[i], "/lib64/", major);
    return library;
}

/* NVRTC opens a library of built-in code by its bare name, which fails outside the loader's path
 * unless it is open already. */
static void open_builtins(void) {
    const char *const own = tow_library_path(__extension__(const void *) nvrtc.nvrtcVersion);
    const char *const slash = strrchr(own, '/');
    char path[PATH_MAX];
    if (slash && snprintf(path, sizeof path, "%.*s/libnvrtc-builtins.so.%d.%d", (int)(slash - own),
                          own, version[0], version[1]) < (int)sizeof path)
        tow_library_open(path);
}

static tow_status open_nvrtc(int newest, tow_error *error) {
#define SYMBOL(name, suffix, result, parameters) {#name #suffix, offsetof(tow_nvrtc_api, name)},
    static const tow_symbol symbols[] = {TOW_NVRTC_FUNCTIONS(SYMBOL)};
    void *library = NULL;
    for (int major = TOW_OLDEST_CUDA; !library && major <= newest && major <= TOW_NEWEST_CUDA;
         major++)
        library = find_library(major);
    if (!library)
        return TOW_FAIL_DEVICE(error, "NVIDIA's compiler NVRTC (libnvrtc.so.12) is missing: "
                                      "pip install 'towpath[cuda]'");
    const char *const missing =
        tow_library_bind(library, symbols, sizeof symbols / sizeof *symbols, &nvrtc);
    if (missing) return TOW_FAIL_DEVICE(error, "this NVRTC lacks %s", missing);

    int count;
    TOW_TRY(check(nvrtc.nvrtcVersion(&version[0], &version[1]), error));
    TOW_TRY(check(nvrtc.nvrtcGetNumSupportedArchs(&count), error));
    if (count > MOST_ARCHITECTURES) return TOW_FAIL_DEVICE(error, "NVRTC has too many targets");
    TOW_TRY(check(nvrtc.nvrtcGetSupportedArchs(architectures), error));
    open_builtins();
    architecture_count = count;
    return TOW_OK;
}

tow_status tow_compiler_open(int newest, tow_error *error) {
    pthread_mutex_lock(&mutex);
    const tow_status status = architecture_count ? TOW_OK : open_nvrtc(newest, error);
    pthread_mutex_unlock(&mutex);
    return status;
}

/* All that one compilation is given, besides the embedded files. */
typedef struct recipe {
    char source[512];
    char target[48];
    bool is_ptx;
} recipe;

/* Without the first, a*b+c would round once where the CPU rounds twice. */
static const char *const options[] = {"--fmad=false", "--device-as-default-execution-space",
                                      "--std=c++20", "--disable-warnings"};
enum { OPTIONS = sizeof options / sizeof *options };

static tow_status create_program(const recipe *how, nvrtcProgram *program, tow_error *error) {
    static const char *const standard[] = {"float.h",  "limits.h", "math.h",   "stdbool.h",
                                           "stddef.h", "stdint.h", "stdlib.h", "string.h"};
    const int own = tow_embedded_file_count,
              count = own + (int)(sizeof standard / sizeof *standard);
    const char **const names = malloc(2 * (size_t)count * sizeof *names);
    if (!names) return TOW_LACK_MEMORY(error);
    const char **const texts = names + count;
    for (int i = 0; i < count; i++) {
        names[i] = i < own ? tow_embedded_files[i].name : standard[i - own];
        texts[i] = i < own ? tow_embedded_files[i].text : "#include \"device/cuda/libc.h\"\n";
    }
    const nvrtcResult result =
        nvrtc.nvrtcCreateProgram(program, how->source, "entry.cu", count, texts, names);
    free(names);
    return check(result, error);
}

static tow_status report_log(nvrtcProgram program, nvrtcResult result, tow_error *error) {
    size_t size;
    TOW_TRY(check(nvrtc.nvrtcGetProgramLogSize(program, &size), error));
    char *const log = calloc(size + 1, 1);
    if (!log) return TOW_LACK_MEMORY(error);
    nvrtc.nvrtcGetProgramLog(program, log);
    tow_error_set(error, "%s: %s", nvrtc.nvrtcGetErrorString(result), log);
    free(log);
    return TOW_DEVICE_FAILED;
}

static tow_status build(nvrtcProgram program, const recipe *how, tow_image *image,
                        tow_error *error) {
    const char *all[OPTIONS + 1] = {how->target};
    memcpy(all + 1, options, sizeof options);
    const nvrtcResult result = nvrtc.nvrtcCompileProgram(program, OPTIONS + 1, all);
    if (result != TOW_NVRTC_SUCCESS) return report_log(program, result, error);

    size_t size;
    TOW_TRY(check((how->is_ptx ? nvrtc.nvrtcGetPTXSize : nvrtc.nvrtcGetCUBINSize)(program, &size),
                  error));
    image->size = (int64_t)size;
    image->bytes = malloc(size);
    if (!image->bytes) return TOW_LACK_MEMORY(error);
    const tow_status status = check(
        (how->is_ptx ? nvrtc.nvrtcGetPTX : nvrtc.nvrtcGetCUBIN)(program, image->bytes), error);
    if (status != TOW_OK) free(image->bytes);
    return status;
}

/* NVRTC lists its architectures in ascending order. */
static tow_status choose_target(int architecture, recipe *how, tow_error *error) {
    int known = 0;
    for (int i = 0; i < architecture_count && architectures[i] <= architecture; i++)
        known = architectures[i];
    if (!known)
        return TOW_FAIL_DEVICE(error, "NVRTC %d.%d cannot compile for sm_%d", version[0],
                               version[1], architecture);
    how->is_ptx = known != architecture;
    snprintf(how->target, sizeof how->target, "--gpu-architecture=%s_%d",
             how->is_ptx ? "compute" : "sm", known);
    return TOW_OK;
}

static tow_status write_source(const tow_device_kernel *kernel, const int32_t *choices,
                               tow_image *image, recipe *how, tow_error *error) {
    const tow_embedded_kernel *listed = tow_embedded_kernels;
    while (listed->kernel && listed->kernel != kernel) listed++;
    if (!listed->kernel) return TOW_FAIL_DEVICE(error, "kernel %s has no source", kernel->name);

    char chosen[128] = "";
    int named = snprintf(image->entry, sizeof image->entry, "tow_%.64s", kernel->name);
    for (int i = 0, at = 0; choices && i < TOW_CHOICES; i++) {
        at += snprintf(chosen + at, sizeof chosen - (size_t)at, "%s%d",
                       i ? "," : "#define TOW_CHOSEN ", choices[i]);
        named +=
            snprintf(image->entry + named, sizeof image->entry - (size_t)named, "_%d", choices[i]);
    }
    snprintf(how->source, sizeof how->source, "%s\n#include \"%s\"\nTOW_ENTRY(%s, %s, %d)\n",
             chosen, listed->file, image->entry, kernel->name, (int)kernel->argument_bytes);
    return TOW_OK;
}

tow_status tow_compile(const tow_device_kernel *kernel, const int32_t *choices, int architecture,
                       tow_image *image, tow_error *error) {
    recipe how;
    TOW_TRY(choose_target(architecture, &how, error));
    TOW_TRY(write_source(kernel, choices, image, &how, error));
    char key[1024];
    int length = snprintf(key, sizeof key, "%s %d.%d %s %s", tow_embedded_digest, version[0],
                          version[1], how.source, how.target);
    for (int i = 0; i < OPTIONS; i++)
        length += snprintf(key + length, sizeof key - (size_t)length, " %s", options[i]);
    image->bytes = tow_cache_load(image->entry, key, &image->size);
    if (image->bytes) return TOW_OK;

    nvrtcProgram program;
    TOW_TRY(create_program(&how, &program, error));
    const tow_status status = build(program, &how, image, error);
    nvrtc.nvrtcDestroyProgram(&program);
    if (status == TOW_OK) tow_cache_store(image->entry, key, image->bytes, image->size);
    return status;
}

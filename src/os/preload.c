#include "os/preload.h"

#include <dlfcn.h>

bool tow_preload_attach(const tow_shim_heap *heap) {
    void (*attach)(const tow_shim_heap *);
    *(void **)&attach = dlsym(RTLD_DEFAULT, "tow_shim_attach");
    if (attach) attach(heap);
    return attach != NULL;
}

const char *tow_preload_locate(const void *code) {
    Dl_info found;
    return dladdr(code, &found) && found.dli_fname ? found.dli_fname : "";
}

#include "os/preload.h"

#include <dlfcn.h>

bool tow_preload_attach(const tow_shim_heap *heap) {
    void (*attach)(const tow_shim_heap *);
    *(void **)&attach = dlsym(RTLD_DEFAULT, "tow_shim_attach");
    if (attach) attach(heap);
    return attach != NULL;
}

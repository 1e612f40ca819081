#include "os/library.h"

#include <dlfcn.h>
#include <string.h>

void *tow_library_open(const char *path) {
    return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

const char *tow_library_failure(void) {
    const char *const reason = dlerror();
    return reason ? reason : "no reason given";
}

const char *tow_library_bind(void *library, const tow_symbol *symbols, size_t count, void *table) {
    for (size_t i = 0; i < count; i++) {
        const void *const address = dlsym(library, symbols[i].name);
        if (!address) return symbols[i].name;
        memcpy((char *)table + symbols[i].offset, &address, sizeof address);
    }
    return NULL;
}

const char *tow_library_path(const void *code) {
    Dl_info found;
    return dladdr(code, &found) && found.dli_fname ? found.dli_fname : "";
}

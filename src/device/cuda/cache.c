/* A file holds the image, its whole key, and a hash of both. */
#include "device/cuda/cache.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/hash.h"
#include "os/file.h"

enum { HASH_BYTES = sizeof(uint64_t) };

static bool find_path(const char *name, const char *key, char path[PATH_MAX]) {
    static const char *const places[][2] = {
        {"TOWPATH_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/towpath"}, {"HOME", "/.cache/towpath"}};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        const char *const folder = secure_getenv(places[i][0]);
        if (!folder || !*folder) continue;
        return snprintf(path, PATH_MAX, "%s%s/%s-%016" PRIx64, folder, places[i][1], name,
                        tow_hash_bytes(key, (int64_t)strlen(key))) < PATH_MAX;
    }
    return false;
}

char *tow_cache_load(const char *name, const char *key, int64_t *size) {
    char path[PATH_MAX];
    int64_t total;
    char *const file = find_path(name, key, path) ? tow_file_load(path, &total) : NULL;
    if (!file) return NULL;
    const int64_t hashed = total - HASH_BYTES;
    *size = hashed - (int64_t)strlen(key);
    if (*size > 0 && memcmp(file + *size, key, strlen(key)) == 0 &&
        tow_load_word(file + hashed) == tow_hash_bytes(file, hashed))
        return file;
    free(file);
    return NULL;
}

void tow_cache_store(const char *name, const char *key, const char *image, int64_t size) {
    char path[PATH_MAX];
    const int64_t hashed = size + (int64_t)strlen(key);
    char *const file = find_path(name, key, path) ? malloc((size_t)hashed + HASH_BYTES) : NULL;
    if (!file) return;
    memcpy(file, image, (size_t)size);
    memcpy(file + size, key, (size_t)(hashed - size));
    const uint64_t hash = tow_hash_bytes(file, hashed);
    memcpy(file + hashed, &hash, HASH_BYTES);
    tow_file_store(path, file, hashed + HASH_BYTES);
    free(file);
}

/* /proc/self/cgroup names the process's group in each hierarchy, and /proc/self/mountinfo says
 * where, and from which group down, a hierarchy is mounted. A machine can mount both versions at
 * once, so both are searched. Whatever is missing or malformed sets no limit. */
#include "os/cgroup.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/integer.h"

typedef struct hierarchy {
    const char *filesystem;
    const char *controller; /* Empty for version 2, which has one hierarchy for all. */
    int64_t (*read_limit)(const char *folder);
} hierarchy;

static FILE *open_in(const char *folder, const char *name) {
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/%s", folder, name) >= PATH_MAX) return NULL;
    return fopen(path, "re");
}

/* The number at `position` in a file of one line. Zero for a word such as "max", or no file. */
static int64_t read_number(const char *folder, const char *name, int position) {
    FILE *file = open_in(folder, name);
    if (!file) return 0;
    char line[64];
    char *rest = fgets(line, sizeof line, file);
    fclose(file);

    int64_t number = 0;
    for (int i = 0; rest && i <= position; i++) number = strtoll(rest, &rest, 10);
    return number;
}

static int64_t limit_of(int64_t amount, int64_t unit) {
    return amount > 0 && unit > 0 ? tow_divide_up(amount, unit) : INT64_MAX;
}

static int64_t read_processors_v1(const char *folder) {
    return limit_of(read_number(folder, "cpu.cfs_quota_us", 0),
                    read_number(folder, "cpu.cfs_period_us", 0));
}

static int64_t read_processors_v2(const char *folder) {
    return limit_of(read_number(folder, "cpu.max", 0), read_number(folder, "cpu.max", 1));
}

static int64_t read_memory_v1(const char *folder) {
    return limit_of(read_number(folder, "memory.limit_in_bytes", 0), 1);
}

static int64_t read_memory_v2(const char *folder) {
    return limit_of(read_number(folder, "memory.max", 0), 1);
}

/* Consumes `list`, whose items are separated by commas. */
static bool list_has(char *list, const char *item) {
    while (list)
        if (strcmp(strsep(&list, ","), item) == 0) return true;
    return false;
}

/* Consumes words from `*line`, and gives the one after `skipped` others, or NULL. */
static char *next_word(char **line, int skipped) {
    for (int i = 0; i < skipped; i++) strsep(line, " ");
    return strsep(line, " \n");
}

/* The process's group, which the caller frees, or NULL. A line is "id:controllers:group". */
static char *find_group(const char *root, const char *controller) {
    FILE *file = open_in(root, "proc/self/cgroup");
    if (!file) return NULL;
    char *group = NULL, *line = NULL;
    size_t capacity = 0;
    while (!group && getline(&line, &capacity, file) > 0) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        if (rest && list_has(controllers, controller)) group = strndup(rest, strcspn(rest, "\n"));
    }
    free(line);
    fclose(file);
    return group;
}

/* The part of `group` below `top`: empty, or starting with a slash. */
static const char *path_below(const char *top, const char *group) {
    const size_t length = strcmp(top, "/") == 0 ? 0 : strlen(top);
    return strncmp(group, top, length) == 0 && group[length] == '/' ? group + length : "";
}

/* The limit under one mount: "id parent device top point ... - filesystem source options". */
static int64_t limit_in_mount(const char *root, hierarchy tree, const char *group, char *line) {
    char *details = strstr(line, " - ");
    const char *filesystem = next_word(&details, 2);
    char *options = next_word(&details, 1);
    const char *top = next_word(&line, 3);
    const char *point = next_word(&line, 0);
    if (!options || !point || strcmp(filesystem, tree.filesystem) != 0) return INT64_MAX;
    if (*tree.controller && !list_has(options, tree.controller)) return INT64_MAX;

    char folder[PATH_MAX];
    if (snprintf(folder, sizeof folder, "%s%s%s", root, point, path_below(top, group)) >= PATH_MAX)
        return INT64_MAX;
    char *below = folder + strlen(root) + strlen(point);
    int64_t limit = tree.read_limit(folder);
    for (char *slash = strrchr(below, '/'); slash; slash = strrchr(below, '/')) {
        *slash = '\0';
        limit = tow_min(limit, tree.read_limit(folder));
    }
    return limit;
}

static int64_t lowest_limit(const char *root, hierarchy tree) {
    int64_t limit = INT64_MAX;
    char *group = find_group(root, tree.controller);
    FILE *mounts = group ? open_in(root, "proc/self/mountinfo") : NULL;
    if (mounts) {
        char *line = NULL;
        size_t capacity = 0;
        while (getline(&line, &capacity, mounts) > 0)
            limit = tow_min(limit, limit_in_mount(root, tree, group, line));
        free(line);
        fclose(mounts);
    }
    free(group);
    return limit;
}

int64_t tow_cgroup_processors(const char *root) {
    return tow_min(lowest_limit(root, (hierarchy){"cgroup", "cpu", read_processors_v1}),
                   lowest_limit(root, (hierarchy){"cgroup2", "", read_processors_v2}));
}

int64_t tow_cgroup_memory(const char *root) {
    return tow_min(lowest_limit(root, (hierarchy){"cgroup", "memory", read_memory_v1}),
                   lowest_limit(root, (hierarchy){"cgroup2", "", read_memory_v2}));
}

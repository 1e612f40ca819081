/* Matches a regular expression within one string, by backtracking.
 *
 * Only a plain string is searched: one of tabs and of ASCII from the space up, on which Python's
 * `re` and Arrow's RE2 agree. A wide pattern also takes characters of two bytes. Any other string
 * is left to the caller, as is one whose search takes more than a few steps for each byte. So the
 * time is linear, whatever the pattern. */
#ifndef TOW_OPS_TEXT_PATTERN_H
#define TOW_OPS_TEXT_PATTERN_H

#include "ops/call.h"
#include "ops/text_bytes.h"

enum { TOW_PATTERN_MOST_STEPS = 256, TOW_PATTERN_MOST_GROUPS = 31, TOW_PATTERN_POINTS = 0x800 };

typedef enum tow_pattern_action {
    TOW_PATTERN_RUN,      /* From `number` to `most` members, as many as lead to a match. */
    TOW_PATTERN_FORK,     /* Goes on, and if that fails, from step `number`. */
    TOW_PATTERN_JUMP,     /* To step `number`. */
    TOW_PATTERN_MARK,     /* Group g begins at mark 2g, and ends at the next. */
    TOW_PATTERN_START,    /* Of the string. */
    TOW_PATTERN_END,      /* Of the string. */
    TOW_PATTERN_BOUNDARY, /* Exactly one neighbour is a member. */
    TOW_PATTERN_DONE,
} tow_pattern_action;

typedef struct tow_pattern_step {
    int32_t action, number, most;
    uint8_t members[TOW_PATTERN_POINTS]; /* 1 for each code point in the set, and else 0. */
} tow_pattern_step;

typedef struct tow_pattern {
    const tow_pattern_step *steps;
    int group_count; /* Without group 0, which is the whole match. */
    bool is_wide;
    const tow_pattern_step *first; /* That is not a mark. */
    uint8_t openers[256];          /* The bytes at which a match may begin. */
} tow_pattern;

/* Borrows the steps. False if they lead outside themselves or the groups, or are past a limit. */
bool tow_pattern_init(tow_pattern *pattern, const tow_pattern_step *steps, int64_t count,
                      int group_count, bool is_wide);

typedef enum tow_pattern_outcome {
    TOW_PATTERN_ABSENT,
    TOW_PATTERN_FOUND,
    TOW_PATTERN_LEFT
} tow_pattern_outcome;

/* Both are -1 for a group that took no part. */
typedef struct tow_text_bounds {
    int32_t begin, end;
} tow_text_bounds;

/* Each row's outcome, which for a null is absent, and the groups of its first match, if it is
 * found: all rows' of group 1, then of group 2, and so on. */
TOW_CHECKED tow_status tow_text_find_groups(tow_call *call, tow_column text,
                                            const tow_pattern *pattern, tow_text_bounds *groups,
                                            uint8_t *outcomes);

/* Whether each backslash is followed by the one digit of a group. */
bool tow_pattern_accepts(const tow_pattern *pattern, tow_span replacement);

/* Writes the string with each match replaced. False, with part of it written, if it is left. An
 * empty match leaves it too, since engines differ in where they go on. */
bool tow_pattern_substitute(const tow_pattern *pattern, tow_span replacement, tow_span string,
                            const uint8_t *limit, tow_text_writer *to);

#endif

/* The processes of one machine that share its processors: a team of workers.
 *
 * Members need no common parent and nothing to clean up, and one that dies is off the roster at
 * once. A process is in one team at most. A forked child stands for its parent until it joins or
 * leaves, and a program that it executes is in no team. */
#ifndef TOW_OS_ROSTER_H
#define TOW_OS_ROSTER_H

#include <stdint.h>

enum { TOW_ROSTER_TEAMS = 1 << 30, TOW_ROSTER_MOST_CALLERS = 1024 };

/* Leaves any other team. `team` is below TOW_ROSTER_TEAMS. `callers` is how many of this process's
 * threads may be at work at once, or 0 to join nothing. Not for two threads at a time. */
void tow_roster_join(int team, int callers);

/* The callers of the whole team, as of the last few milliseconds: 1 in no team, and INT32_MAX if
 * the system will not count them. This process's parent is left out, since it mostly waits. */
int tow_roster_count(void);

#endif

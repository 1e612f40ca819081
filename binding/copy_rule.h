/* The `copy` argument: True, False or None. */
#ifndef TOW_BINDING_COPY_RULE_H
#define TOW_BINDING_COPY_RULE_H

#include "binding.h"

typedef enum tow_copy_rule { TOW_COPY_IF_NEEDED, TOW_COPY_NEVER, TOW_COPY_ALWAYS } tow_copy_rule;

bool tow_py_copy_rule_parse(PyObject *object, tow_copy_rule *rule);

/* Borrowed. */
PyObject *tow_py_copy_rule_object(tow_copy_rule rule);

/* Every copy that was not asked for goes through here. Under TOW_COPY_NEVER it raises `CopyNeeded`,
 * whose reason is formatted as by PyUnicode_FromFormat. `explain` reports that reason. */
bool tow_py_allow_copy(tow_copy_rule rule, const char *reason, ...);

/* Why an array that lacks some of these traits will not do, as in "it has a negative stride". */
const char *tow_py_describe_lack(unsigned lacking);

#endif

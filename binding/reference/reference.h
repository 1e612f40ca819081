/* The conformance suite's reference producer and consumer.
 *
 * The producer frees nothing. What a consumer gives back is poisoned and stays mapped, so a second
 * release is counted and a late read sees wrong values, where either would otherwise pass by luck.
 * That is affordable because it runs only in short-lived workers, on a few bytes at a time. Its
 * callbacks use no Python, so any thread may call them, even after the interpreter has ended. */
#ifndef TOW_REFERENCE_H
#define TOW_REFERENCE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <stdbool.h>

#include "towpath/arrow.h"

enum { TOW_REF_POISON = 0xA5, TOW_REF_MAX_DIMS = 64 };

/* Memory that is lent. It is poisoned when its owner and every borrower have let go. */
typedef struct tow_ref_block tow_ref_block;

/* One export of a block. */
typedef struct tow_ref_loan tow_ref_loan;

/* Zeroed memory that is never freed. Aborts if there is none. */
void *tow_ref_keep(size_t size);

tow_ref_loan *tow_ref_lend(tow_ref_block *block);

/* Returns false, and counts a repeat, if the loan had been returned before. */
bool tow_ref_return(tow_ref_loan *loan);

/* Converters for "O&": a `Block` to its tow_ref_block *, and a tuple to a tow_ref_integers. */
int tow_ref_parse_block(PyObject *object, void *block);
int tow_ref_parse_integers(PyObject *object, void *integers);

typedef struct tow_ref_integers {
    int64_t *items; /* Kept. NULL for None. */
    int count;
} tow_ref_integers;

/* A tuple, or None for NULL. */
PyObject *tow_ref_build_integers(const int64_t *items, int64_t count);

/* Raises `Malformed`, which says that another library's structure breaks its specification. */
PyObject *tow_ref_malformed(const char *message);

/* Each makes a capsule that holds a released structure, and releases it at the end if it is live.
 * An array has room for the fields of a device array. */
PyObject *tow_ref_schema_capsule(struct ArrowSchema **schema);
PyObject *tow_ref_array_capsule(struct ArrowArray **array, bool on_device);

int tow_ref_add_arrow_consumer(PyObject *module);
int tow_ref_add_arrow_producer(PyObject *module);
int tow_ref_add_block(PyObject *module);
int tow_ref_add_buffer(PyObject *module);
int tow_ref_add_dlpack_consumer(PyObject *module);
int tow_ref_add_dlpack_producer(PyObject *module);

#endif

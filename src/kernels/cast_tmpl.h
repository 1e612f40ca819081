/* The casts of one type. The includer defines SUFFIX and the stored type T, and:
 *
 *   WIDE, WIDE_T        the type that it widens to
 *   LOAD(item)          an item as a WIDE_T, if that takes more than C's conversion
 *   STORE(number)       likewise, an integer as a T
 *   STORE_FLOAT(number) likewise, a real or complex number as a T, if that differs from STORE */
#ifndef LOAD
#define LOAD(item) (item)
#endif
#ifndef STORE
#define STORE(number) (number)
#endif
#ifndef STORE_FLOAT
#define STORE_FLOAT STORE
#endif

static void FN(widen)(void *restrict out, const void *restrict values, int64_t count) {
    /* NOLINTNEXTLINE(bugprone-signed-char-misuse, cert-str34-c): int8_t is a number. */
    for (int64_t i = 0; i < count; i++) ((WIDE_T *)out)[i] = (WIDE_T)LOAD(((const T *)values)[i]);
}

static void FN(from_signed)(void *restrict out, const void *restrict values, int64_t count) {
    for (int64_t i = 0; i < count; i++) ((T *)out)[i] = (T)STORE(((const int64_t *)values)[i]);
}

static void FN(from_unsigned)(void *restrict out, const void *restrict values, int64_t count) {
    for (int64_t i = 0; i < count; i++) ((T *)out)[i] = (T)STORE(((const uint64_t *)values)[i]);
}

static void FN(from_real)(void *restrict out, const void *restrict values, int64_t count) {
    for (int64_t i = 0; i < count; i++) ((T *)out)[i] = (T)STORE_FLOAT(((const double *)values)[i]);
}

static void FN(from_complex)(void *restrict out, const void *restrict values, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        ((T *)out)[i] = (T)STORE_FLOAT(((const double _Complex *)values)[i]);
}

static const tow_caster FN(caster) = {
    WIDE, FN(widen), {FN(from_signed), FN(from_unsigned), FN(from_real), FN(from_complex)}};

#undef SUFFIX
#undef T
#undef LOAD
#undef STORE

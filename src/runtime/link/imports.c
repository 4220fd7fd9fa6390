/* All that the recorder takes from the C library. It is linked against this file in that library's
 * place, so its imports have no versions, and it loads with musl and with glibc from 2.17 on,
 * wherever it was built. Weak imports need not be here. */

#define IMPORT(name) \
    void name(void); \
    void name(void)  \
    {                \
    }

/* NOLINTBEGIN(bugprone-reserved-identifier) */
IMPORT(__cxa_atexit)
IMPORT(__errno_location)
/* NOLINTEND(bugprone-reserved-identifier) */
IMPORT(dl_iterate_phdr)
IMPORT(dlerror)
IMPORT(dlsym)
IMPORT(getauxval)
IMPORT(pthread_key_create)
IMPORT(pthread_self)
IMPORT(pthread_setspecific)

char **environ;

#include "load/debug_advice.h"

#include <ctype.h>
#include <glob.h>

#include "base/file.h"
#include "base/numbers.h"
#include "base/text.h"
#include "names/invented.h"

/* It holds PACKAGE[:ARCHITECTURE].list, with a line for each of the package's files. */
#define DPKG_LISTS "/var/lib/dpkg/info"

static bool lists(const char *list, const char *line)
{
    CLEANUP(file_close) File file = {0};
    return file_open_regular(&file, list, &(Error){0}) && bytes_contain(file.bytes, line);
}

static const char *find_list(Arena *arena, const char *path, const char *stem)
{
    const char *line = arena_format(arena, "\n%s\n", path);
    /* A package may have in /lib what a recording has in /usr/lib. */
    const char *unmerged = text_starts_with(path, "/usr/")
                               ? arena_format(arena, "\n%s\n", path + strlen("/usr"))
                               : line;
    glob_t found = {0};
    glob(arena_format(arena, DPKG_LISTS "/%s*.list", stem), GLOB_NOSORT, NULL, &found);
    const char *list = NULL;
    for (size_t i = 0; i < found.gl_pathc && !list; i++)
        if (lists(found.gl_pathv[i], line) || lists(found.gl_pathv[i], unmerged))
            list = arena_string(arena, path_base(found.gl_pathv[i]));
    globfree(&found);
    return list;
}

/* Packages are mostly named after their libraries, so those that begin alike are read first. */
static const char *debian_package(Arena *arena, const char *path)
{
    char stem[5] = "";
    for (size_t i = 0; i + 1 < sizeof stem && isalnum((unsigned char)path_base(path)[i]); i++)
        stem[i] = (char)tolower((unsigned char)path_base(path)[i]);
    const char *list = find_list(arena, path, stem);
    list = list ? list : find_list(arena, path, "");
    return list ? arena_copy(arena, list,
                             SMALLER(strcspn(list, ":"), strlen(list) - strlen(".list")))
                : NULL;
}

static const char *remedy(Arena *arena, const char *path)
{
    bool is_system = text_starts_with(path, "/usr/lib") || text_starts_with(path, "/lib");
    if (!is_system)
        return "give the folder of its debug file or unstripped build with --debug-dir";
    const char *package = debian_package(arena, path);
    const char *debug_package = !package ? "its debug package"
                                : text_equal(package, "libc6")
                                    ? "libc6-dbg"
                                    : arena_format(arena, "%s-dbgsym", package);
    return arena_format(arena, "install %s, or set DEBUGINFOD_URLS to your distribution's server",
                        debug_package);
}

void advise_on_unnamed_code(const Profile *profile, Diagnostics *diagnostics)
{
    const double least_share = 0.05;
    AUTO_FREE double *unnamed = allocate(profile->modules.count, sizeof *unnamed);
    double total = 0;
    FOR_EACH (sample, &profile->samples) {
        const Function *function =
            &profile->functions.items[function_at(profile, sample->location)];
        double weight = (double)sample_weight(profile, sample);
        total += weight;
        if (function->is_invented && symbol_is_unnamed_code(function->symbol))
            unnamed[function->module] += weight;
    }
    CLEANUP(arena_free) Arena scratch = {0};
    for (size_t i = 0; i < profile->modules.count; i++) {
        const Module *module = &profile->modules.items[i];
        if (unnamed[i] > least_share * total && !module->is_program && !module->is_profiler &&
            text_compare(module->format, "elf") == 0 && *module->path != '[')
            diagnose(diagnostics, DIAG_UNKNOWN_CODE, "code in %s has no symbols; to name it, %s",
                     path_base(module->path), remedy(&scratch, module->path));
    }
}

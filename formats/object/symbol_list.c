#include "formats/object/symbol_list.h"

#include <ctype.h>

#include "base/hash.h"
#include "base/numbers.h"
#include "base/text.h"
#include "base/text_file.h"

#define BLANKS " \t"

/* A line of the form "[address [size]] type name". */
typedef struct {
    uint64_t address, size;
    char type;
    const char *name;
} Entry;

static char *next_word(char **rest)
{
    char *word = *rest + strspn(*rest, BLANKS), *end = word + strcspn(word, BLANKS);
    *rest = *end ? end + 1 + strspn(end + 1, BLANKS) : end;
    *end = '\0';
    return word;
}

/* /proc/kallsyms follows a name with a tab and [module], and nm -l with a tab and its source. */
static const char *bare_name(char *text)
{
    text[strcspn(text, "\t")] = '\0';
    char *module = strchr(text, ' ');
    if (module && module[1 + strspn(module + 1, " ")] == '[' && !strstr(module, "[clone ") &&
        text_ends_with(module, "]") && !strchr(text, '('))
        *module = '\0';
    char *version = strchr(text, '@');
    if (version && version != text && (version[1] == '@' || isupper((unsigned char)version[1])) &&
        *text != '?')
        *version = '\0';
    return text;
}

static bool parse_entry(char *line, Entry *entry)
{
    *entry = (Entry){0};
    char *word = next_word(&line);
    bool is_undefined = word[0] && !word[1] && strchr("Uwv", word[0]);
    if (!is_undefined) {
        if (!parse_unsigned(word, 16, &entry->address))
            return false;
        word = next_word(&line);
        if (strlen(word) > 1 || isdigit((unsigned char)*word)) {
            if (!parse_unsigned(word, 16, &entry->size))
                return false;
            word = next_word(&line);
        }
    }
    entry->type = *(is_undefined ? "U" : word);
    entry->name = bare_name(line);
    return strlen(word) == 1;
}

/* Weak and indirect symbols count where the image has code: C++ templates and inline functions
 * are weak, but so is some data. */
static bool names_code(const Image *image, const Entry *entry)
{
    if (!*entry->name)
        return false;
    return strchr("tT", entry->type) ||
           (strchr("wWi", entry->type) && image_code_section_at(image, entry->address));
}

static void add_entry(Image *image, const Entry *entry, SymbolArray *symbols)
{
    bool has_underscores = image->target.system == SYSTEM_DARWIN ||
                           (image->target.system == SYSTEM_WINDOWS && image->target.word_size == 4);
    const char *name = entry->name + (has_underscores && *entry->name == '_' && entry->name[1]);
    image_notice_symbol(image, name, entry->address);
    if (!names_code(image, entry))
        return;
    bool is_thumb = image->target.machine == MACHINE_ARM && (entry->address & 1);
    ARRAY_PUSH(symbols, (Symbol){.name = name,
                                 .address = entry->address - is_thumb,
                                 .size = entry->size,
                                 .is_local = entry->type == 't',
                                 .is_function = true,
                                 .is_thumb = is_thumb});
}

/* What the image's own symbols say of an address. */
enum { OWN_START, OWN_THUMB_START, OWN_SIZE };

static PairMap index_own_symbols(const Image *image)
{
    PairMap own = {0};
    FOR_EACH (symbol, &image->symbols) {
        *pair_map_slot(&own, symbol->address, OWN_START) = 0;
        *pair_map_slot(&own, symbol->size, OWN_SIZE) = 0;
        if (symbol->is_thumb)
            *pair_map_slot(&own, symbol->address, OWN_THUMB_START) = 0;
    }
    return own;
}

/* A function that the list leaves out, such as a static one, must not become part of the one
 * before it. So where the list is of this image, its other functions stay, without their names. */
static bool reconcile(const Image *image, SymbolArray *symbols, Error *error)
{
    CLEANUP(pair_map_free) PairMap own = index_own_symbols(image);
    size_t starts = 0, sizes = 0;
    FOR_EACH (symbol, symbols) {
        bool is_start = pair_map_get(&own, symbol->address, OWN_START) != NO_INDEX;
        starts += is_start;
        sizes += !is_start && pair_map_get(&own, symbol->address, OWN_SIZE) != NO_INDEX;
        /* nm hides the Thumb bit. */
        symbol->is_thumb |= pair_map_get(&own, symbol->address, OWN_THUMB_START) != NO_INDEX;
    }
    if (2 * sizes > symbols->count)
        return FAIL(error, "the list has the functions' sizes in place of their addresses; give "
                           "nm -S as well as --size-sort, or neither");
    if (2 * starts <= symbols->count)
        return true;
    FOR_EACH (symbol, &image->symbols) {
        Symbol bound = *symbol;
        bound.name = symbol->is_stub ? symbol->name : NULL;
        if (symbol->is_function || symbol->is_stub || !symbol->name)
            ARRAY_PUSH(symbols, bound);
    }
    return true;
}

static bool read_lines(char *text, Image *image, SymbolArray *symbols, Error *error)
{
    for (size_t number = 1; *text; number++) {
        char *line = text_file_next_line(&text);
        Entry entry;
        bool is_heading = text_ends_with(line, ":") && !text_ends_with(line, "::");
        if (!*line || *line == '#')
            continue;
        if (parse_entry(line, &entry))
            add_entry(image, &entry, symbols);
        else if (!is_heading)
            return FAIL(error, "line %zu is not \"address type name\"; make the list with nm",
                        number);
    }
    return true;
}

static bool check_symbols(const SymbolArray *symbols, Error *error)
{
    if (!symbols->count)
        return FAIL(error, "the symbol list has no functions (type t or T); make it with nm, from "
                           "an executable that is not stripped");
    FOR_EACH (symbol, symbols)
        if (symbol->address || symbols->count == 1)
            return true;
    return FAIL(error, "every address in the symbol list is 0; read /proc/kallsyms as root");
}

bool symbol_list_read(Bytes text, Image *image, Error *error)
{
    char *copy = text_file_decode(&image->arena, text, error);
    if (!copy)
        return FAIL_WITHIN(error, "not a symbol list such as nm prints");
    AUTO_ARRAY SymbolArray symbols = {0};
    uint64_t own_text_end = image->text_end;
    image->text_end = 0;
    if (!read_lines(copy, image, &symbols, error) || !check_symbols(&symbols, error) ||
        !reconcile(image, &symbols, error))
        return false;
    image->lists_text_end = image->text_end != 0;
    image->text_end = image->lists_text_end ? image->text_end : own_text_end;
    SymbolArray replaced = image->symbols;
    image->symbols = symbols;
    symbols = replaced;
    image->has_symbol_list = true;
    image->is_stripped = false;
    return true;
}

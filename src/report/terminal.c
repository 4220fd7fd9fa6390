#include "report/terminal.h"

#include <ctype.h>
#include <langinfo.h>
#include <math.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

#include "base/numbers.h"
#include "base/text.h"

#ifdef __APPLE__
#define UTF8_LOCALE "UTF-8"
#else
#define UTF8_LOCALE "C.UTF-8"
#endif

enum { NARROWEST = 20, LARGEST_SIZE = 10000 };

static size_t choose_size(const char *variable, unsigned measured)
{
    const char *text = getenv(variable);
    uint64_t size;
    if (text && parse_unsigned(text, 10, &size) && size && size <= LARGEST_SIZE)
        return (size_t)size;
    return measured ? measured : SIZE_MAX;
}

static bool user_has_unicode(void)
{
    locale_t locale = newlocale(LC_CTYPE_MASK, "", (locale_t)0);
    if (!locale)
        return false;
    /* In a static glibc, nl_langinfo_l answers for the current locale, whichever it is given. */
    locale_t previous = uselocale(locale);
    bool has_unicode = text_equal(nl_langinfo(CODESET), "UTF-8");
    uselocale(previous);
    freelocale(locale);
    return has_unicode;
}

Terminal terminal_open(Output *out)
{
    struct winsize size = {0};
    int screen = out->is_paged ? STDOUT_FILENO : out->descriptor;
    if (out->is_terminal && (ioctl(screen, TIOCGWINSZ, &size) != 0 || !size.ws_col))
        size = (struct winsize){.ws_col = 80, .ws_row = 24};
    size_t width = choose_size("COLUMNS", size.ws_col);
    locale_t utf8 = newlocale(LC_CTYPE_MASK, UTF8_LOCALE, (locale_t)0);
    return (Terminal){.out = out,
                      .width = LARGER(width, NARROWEST),
                      .height = choose_size("LINES", size.ws_row),
                      .has_colour = output_wants_colour(out),
                      .has_unicode = user_has_unicode(),
                      .utf8 = utf8,
                      .previous = uselocale(utf8)};
}

void terminal_close(Terminal *terminal)
{
    uselocale(terminal->previous);
    if (terminal->utf8)
        freelocale(terminal->utf8);
}

/* Steps over one character and returns its width. */
static size_t take_character(const char **text)
{
    const char *start = (*text)++;
    if ((unsigned char)*start < 0x80)
        return 1;
    while ((**text & 0xc0) == 0x80)
        ++*text;
    wchar_t character = L'?';
    mbrtowc(&character, start, (size_t)(*text - start), &(mbstate_t){0});
    int width = wcwidth(character);
    return width < 0 ? 1 : (size_t)width;
}

/* Steps over as many characters as fit in `room`, and returns their width. */
static size_t take_width(const char **text, size_t room)
{
    size_t width = 0;
    for (const char *next = *text; *next; *text = next) {
        size_t step = take_character(&next);
        if (step > room - width)
            break;
        width += step;
    }
    return width;
}

size_t terminal_text_width(const char *text)
{
    return take_width(&text, SIZE_MAX);
}

void terminal_style(const Terminal *terminal, Style style)
{
    static const char *const codes[] = {
        [STYLE_PLAIN] = "0",   [STYLE_BOLD] = "1",   [STYLE_DIM] = "2",   [STYLE_RED] = "31",
        [STYLE_YELLOW] = "33", [STYLE_GREEN] = "32", [STYLE_CYAN] = "36",
    };
    if (terminal->has_colour)
        put_format(terminal->out, "\033[%sm", codes[style]);
}

/* Writes as much as fits in `room`, steps over it and returns its width. */
static size_t put_start(Output *out, const char **text, size_t room)
{
    const char *start = *text;
    size_t width = take_width(text, room);
    put_bytes(out, start, (size_t)(*text - start));
    return width;
}

/* Goes back to where the word at `at` starts, but no further than `limit`. */
static const char *word_start(const char *at, const char *limit)
{
    while (at > limit && isalnum((unsigned char)at[-1]))
        at--;
    while ((*at & 0xc0) == 0x80)
        at--;
    return at;
}

/* The longest end of the text that fits in `room`. */
static const char *fitting_end(const char *text, size_t room)
{
    for (size_t width = terminal_text_width(text); width > room;)
        width -= take_character(&text);
    return text;
}

size_t terminal_put_fitted(const Terminal *terminal, const char *text, size_t width, size_t vital)
{
    const char *ellipsis = terminal->has_unicode ? "\u2026" : "~", *head_end = text;
    if (terminal_text_width(text) <= width)
        return put_start(terminal->out, &text, width);
    size_t head = (width - 1) / 2;
    take_width(&head_end, head);
    const char *tail = fitting_end(text, width - 1 - head);
    if (text + vital >= head_end && text + vital < tail)
        tail = word_start(text + vital,
                          text + vital - SMALLER((size_t)(text + vital - head_end), width / 4));
    size_t tail_width = terminal_text_width(tail);
    bool ends_whole = tail_width + width / 4 < width;
    size_t written =
        put_start(terminal->out, &text, ends_whole ? width - 1 - tail_width : head) + 1;
    put_text(terminal->out, ellipsis);
    written += put_start(terminal->out, &tail, width - written - !ends_whole);
    put_text(terminal->out, *tail ? ellipsis : "");
    return written + (*tail != '\0');
}

void terminal_put_bar(const Terminal *terminal, double share, size_t width)
{
    static const char *const eighths[] = {" ",      "\u258f", "\u258e", "\u258d", "\u258c",
                                          "\u258b", "\u258a", "\u2589", "\u2588"};
    double length = fmin(fmax(share, 0), 1) * (double)width;
    for (size_t i = 0; i < width; i++) {
        double filled = fmin(fmax(length - (double)i, 0), 1);
        if (terminal->has_unicode)
            put_text(terminal->out, eighths[lround(8 * filled)]);
        else
            put_char(terminal->out, filled >= 0.5 ? '#' : ' ');
    }
}

void terminal_put_paragraph(const Terminal *terminal, Style style, const char *label,
                            const char *text)
{
    terminal_style(terminal, style);
    put_text(terminal->out, label);
    if (*label)
        terminal_style(terminal, STYLE_PLAIN);
    size_t indent = SMALLER(terminal_text_width(label), NARROWEST / 2);
    size_t used = SMALLER(terminal_text_width(label), terminal->width - 2);
    for (;; used = indent) {
        const char *end = text;
        take_width(&end, terminal->width - used);
        const char *space = end;
        while (*end && space > text && *space != ' ')
            space--;
        end = space > text ? space : end;
        put_bytes(terminal->out, text, (size_t)(end - text));
        text = end + strspn(end, " ");
        if (!*text)
            break;
        put_char(terminal->out, '\n');
        put_repeated(terminal->out, ' ', indent);
    }
    if (!*label)
        terminal_style(terminal, STYLE_PLAIN);
    put_char(terminal->out, '\n');
}

# Prints a page: shell.html with the fragments, style sheets and script that it refers to written
# into it. `page` names the fragment, sheet and script that make it one page or the other.
#
# Each module goes after those that it imports, less its import statements and the word "export".
# They then share one scope, so no two of them may use the same name at the top level.

function quoted(text) {
    match(text, /"[^"]*\.(css|js|html)"/)
    text = substr(text, RSTART + 1, RLENGTH - 2)
    sub(/^\.\//, "", text)
    sub(/^PAGE/, page, text)
    return text
}

function print_within(opening, name, closing) {
    print opening
    print_file(name)
    print closing
}

function print_markup(line) {
    if (line ~ /<link rel="stylesheet"/)
        print_within("<style>", quoted(line), "</style>")
    else if (line ~ /<script type="module" src=/)
        print_within("<script type=\"module\">", quoted(line), "</script>")
    else if (line ~ /<!-- include "/)
        print_file(quoted(line))
    else
        print line
}

function print_file(name,    path, line, status, is_import) {
    if (name in is_printed)
        return
    is_printed[name] = 1
    path = folder "/" name
    while ((status = (getline line < path)) > 0) {
        if (line ~ /^@?import /)
            is_import = 1
        if (name ~ /\.html$/) {
            print_markup(line)
        } else if (!is_import) {
            sub(/^export /, "", line)
            print line
        } else if (line ~ /;$/) {
            is_import = 0
            print_file(quoted(line))
        }
    }
    if (status < 0) {
        print "cannot read " path | "cat >&2"
        exit 1
    }
    close(path)
}

BEGIN { print_file("shell.html") }

# Prints a page with the style sheets and the script that it refers to written into it.
#
# Each module goes after those that it imports, less its import statements and the word "export".
# They then share one scope, so no two of them may use the same name at the top level.

function quoted(text) {
    match(text, /"[^"]*\.(css|js)"/)
    text = substr(text, RSTART + 1, RLENGTH - 2)
    sub(/^\.\//, "", text)
    return text
}

function print_file(name,    path, line, status, is_import) {
    if (name in is_printed)
        return
    is_printed[name] = 1
    path = folder "/" name
    while ((status = (getline line < path)) > 0) {
        if (line ~ /^import /)
            is_import = 1
        if (!is_import) {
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

/<link rel="stylesheet"/ {
    print "<style>"
    print_file(quoted($0))
    print "</style>"
    next
}

/<script type="module" src=/ {
    print "<script type=\"module\">"
    print_file(quoted($0))
    print "</script>"
    next
}

{ print }

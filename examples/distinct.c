/* Counts the distinct lines of its input. It is slower than it should be: see docs/tutorial.md. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BUCKETS = 65536, LONGEST_LINE = 4096 };

typedef struct Entry {
    struct Entry *next;
    char text[];
} Entry;

static Entry *buckets[BUCKETS];

static unsigned hash(const char *text)
{
    unsigned sum = 0;
    while (*text)
        sum += (unsigned char)*text++;
    return sum % BUCKETS;
}

static Entry *find(const char *text)
{
    Entry *entry = buckets[hash(text)];
    while (entry && strcmp(entry->text, text) != 0)
        entry = entry->next;
    return entry;
}

static void add(const char *text)
{
    size_t size = strlen(text) + 1;
    Entry *entry = malloc(sizeof *entry + size), **bucket = &buckets[hash(text)];
    if (!entry)
        exit(EXIT_FAILURE);
    memcpy(entry->text, text, size);
    entry->next = *bucket;
    *bucket = entry;
}

int main(void)
{
    long count = 0;
    for (char line[LONGEST_LINE]; fgets(line, sizeof line, stdin);) {
        if (!find(line)) {
            add(line);
            count++;
        }
    }
    printf("%ld\n", count);
    return 0;
}

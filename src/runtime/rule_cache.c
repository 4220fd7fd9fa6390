#include "runtime/rule_cache.h"

#include <string.h>

#include "runtime/table.h"

enum { RULE_BITS = 16, MAX_RULES = 1 << RULE_BITS, WAYS = 8, BUCKETS = 4096 };

/* The distinct rules, which are few. The first is RULE_UNKNOWN. */
static Rule rules[MAX_RULES];
static size_t rule_count = 1;
static Table *rule_index;

/* An entry is a key and a rule's number in one word, so it is read without the lock. */
typedef struct {
    uint64_t entries[WAYS];
} Bucket;

static Bucket *buckets;

static uint64_t number_of(const Rule *rule)
{
    uint64_t words[sizeof *rule / sizeof(uint64_t)], hash = 0;
    memcpy(words, rule, sizeof words);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        hash = hash_step(hash, words[i]);
    for (const Slot *slot = NULL; (slot = table_find(rule_index, hash, 0, slot));) {
        if (memcmp(slot->record, rule, sizeof *rule) == 0)
            return slot->tag;
    }
    if (rule_count == MAX_RULES)
        return 0;
    rules[rule_count] = *rule;
    table_add(&rule_index, (Slot){hash, 0, rule_count, &rules[rule_count]});
    return rule_count++;
}

static Bucket *bucket_for(uint64_t key)
{
    return &buckets[table_hash(key, 0) % BUCKETS];
}

static const Rule *learn(const Module *module, uintptr_t address, uint64_t key)
{
    static unsigned next_victim;
    LOCKED;
    if (!buckets)
        STORE(buckets, map_memory(BUCKETS * sizeof *buckets));
    if (!buckets)
        return rules;
    Rule rule = rule_derive(module, address);
    uint64_t *entries = bucket_for(key)->entries, number = number_of(&rule);
    size_t way = 0;
    while (way < WAYS && entries[way])
        way++;
    STORE(entries[way < WAYS ? way : next_victim++ % WAYS], key << RULE_BITS | number);
    return &rules[number];
}

const Rule *rule_at(const Module *module, uintptr_t address)
{
    uint64_t offset = address - module->code_start, key = (uint64_t)module->number << 32 | offset;
    if (!module->unwind_index || offset > UINT32_MAX)
        return rules;
    for (size_t way = 0; LOAD(buckets) && way < WAYS; way++) {
        uint64_t entry = LOAD(bucket_for(key)->entries[way]);
        if (entry >> RULE_BITS == key)
            return &rules[entry % MAX_RULES];
    }
    return learn(module, address, key);
}

void rule_cache_reset(void)
{
    buckets = NULL;
    rule_index = NULL;
    rule_count = 1;
}

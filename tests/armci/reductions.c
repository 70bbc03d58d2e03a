/* Every operator, type, scope and entry point of the reductions, and selection. */
#include "tests/armci/scopes.h"

enum { COUNT = 33, MESSAGE_TYPES = ARMCI_DOUBLE + 1 };

enum rule { SUM, PRODUCT, MAX, MIN, ABSMAX, ABSMIN, AND, OR, BIT_AND, BIT_OR };

static const struct op {
    char *name;
    enum rule rule;
} ops[] = {{"+", SUM},
           {"*", PRODUCT},
           {"max", MAX},
           {"min", MIN},
           {"absmax", ABSMAX},
           {"absmin", ABSMIN},
           {"&&", AND},
           {"land", AND},
           {"||", OR},
           {"lor", OR},
           {"&", BIT_AND},
           {"band", BIT_AND},
           {"|", BIT_OR},
           {"bor", BIT_OR},
           {"or", BIT_OR},
           /* As people type them, and as Fortran leaves them: unterminated. */
           {" AbsMax ", ABSMAX},
           {"+min", SUM},
           {"minimal distance", MIN}};

/* The element after the last must stay as it is. */
static union {
    int ints[COUNT + 1];
    long longs[COUNT + 1];
    long long long_longs[COUNT + 1];
    float floats[COUNT + 1];
    double doubles[COUNT + 1];
} x;

#define WITH_ELEMENT(type, i, action)                                        \
    ((type) == ARMCI_INT         ? (long)(x.ints[i] action(int))             \
     : (type) == ARMCI_LONG      ? (long)(x.longs[i] action(long))           \
     : (type) == ARMCI_LONG_LONG ? (long)(x.long_longs[i] action(long long)) \
     : (type) == ARMCI_FLOAT     ? (long)(x.floats[i] action(float))         \
                                 : (long)(x.doubles[i] action(double)))
#define READ(type)
#define WRITE(type) = (type)value

static long load(int type, int i) { return WITH_ELEMENT(type, i, READ); }
static void store(int type, int i, long value) { (void)WITH_ELEMENT(type, i, WRITE); }

static long input(enum rule rule, int type, int rank, int i)
{
    uint64_t state = test_seed() + 1000 * (uint64_t)rank + (uint64_t)i;
    bool wide = type != ARMCI_INT && type != ARMCI_FLOAT;
    if (rule == PRODUCT)
        return test_between(&state, -2, 2);
    return test_between(&state, -4, 4) * (wide && i % 2 ? 1L << 36 : 1);
}

static long combine(enum rule rule, long a, long b)
{
    long high = a > b ? a : b, low = a < b ? a : b;
    switch (rule) {
    case SUM:
        return a + b;
    case PRODUCT:
        return a * b;
    case MAX:
    case ABSMAX:
        return high;
    case MIN:
    case ABSMIN:
        return low;
    case AND:
        return a && b;
    case OR:
        return a || b;
    case BIT_AND:
        return a & b;
    default:
        return a | b;
    }
}

struct reduction {
    struct op op;
    int type, scope;
    bool halved; /* over the ranks of the caller's parity */
};

static void prepare(const struct reduction *r)
{
    for (int i = 0; i <= COUNT; i++)
        store(r->type, i, input(r->op.rule, r->type, test_rank, i));
}

static long predict(const struct reduction *r, int i)
{
    enum rule rule = r->op.rule;
    if (i == COUNT || !in_scope(r->scope, test_rank))
        return input(rule, r->type, test_rank, i);
    long result = 0;
    for (int rank = 0, seen = 0; rank < test_ranks; rank++) {
        if (!in_scope(r->scope, rank) || (r->halved && rank % 2 != test_rank % 2))
            continue;
        long value = input(rule, r->type, rank, i);
        value = rule == ABSMAX || rule == ABSMIN ? labs(value) : value;
        result = seen++ ? combine(rule, result, value) : value;
    }
    return result;
}

/* Checks the result, and puts the inputs back for the next call. */
static void check(const struct reduction *r)
{
    bool logical = r->op.rule == AND || r->op.rule == OR;
    for (int i = 0; i <= COUNT; i++) {
        long actual = load(r->type, i), expected = predict(r, i);
        EXPECT(logical ? !actual == !expected : actual == expected,
               "%s on type %d in scope %d gave %ld at %d, not %ld", r->op.name, r->type, r->scope,
               actual, i, expected);
    }
    prepare(r);
}

/* The entry point of a family, such as armci_msg_clus_, that is named for the type. */
#define TYPED(family, type, ...)                                            \
    ((type) == ARMCI_INT         ? family##igop(x.ints, __VA_ARGS__)        \
     : (type) == ARMCI_LONG      ? family##lgop(x.longs, __VA_ARGS__)       \
     : (type) == ARMCI_LONG_LONG ? family##llgop(x.long_longs, __VA_ARGS__) \
     : (type) == ARMCI_FLOAT     ? family##fgop(x.floats, __VA_ARGS__)      \
                                 : family##dgop(x.doubles, __VA_ARGS__))

static void reduce_by_typed_calls(struct op op, int type, ARMCI_Group *half)
{
    struct reduction all = {op, type, SCOPE_ALL, false};
    prepare(&all);
    TYPED(armci_msg_, type, COUNT, op.name);
    check(&all);
    TYPED(armci_msg_clus_, type, COUNT, op.name);
    check(&(struct reduction){op, type, SCOPE_NODE, false});
    TYPED(armci_msg_group_, type, COUNT, op.name, half);
    check(&(struct reduction){op, type, SCOPE_ALL, true});
    armci_msg_reduce(&x, COUNT, op.name, type);
    if (test_rank == 0)
        check(&all);
}

static void reduce_in_scope(struct reduction r, ARMCI_Group *half)
{
    ARMCI_Group world;
    ARMCI_Group_get_world(&world);
    prepare(&r);
    armci_msg_gop_scope(r.scope, &x, COUNT, r.op.name, r.type);
    check(&r);
    r.halved = r.scope != SCOPE_MASTERS;
    armci_msg_group_gop_scope(r.scope, &x, COUNT, r.op.name, r.type, r.halved ? half : &world);
    check(&r);
    r.halved = false;
    armci_msg_reduce_scope(r.scope, &x, COUNT, r.op.name, r.type);
    if (test_rank == first_in_scope(r.scope))
        check(&r);
}

void reductions(void)
{
    ARMCI_Group half = half_group();
    for (int i = 0; i < COUNT_OF(ops); i++)
        for (int type = 0; type < (ops[i].rule < AND ? MESSAGE_TYPES : ARMCI_FLOAT); type++) {
            reduce_by_typed_calls(ops[i], type, &half);
            reduce_in_scope((struct reduction){ops[i], type, (i + type) % 3, false}, &half);
        }
    ARMCI_Group_free(&half);
}

/* Keys are negative on some ranks and tie on others. Variant 0 has no contributor. */
static long key_of(int rank, int variant) { return (rank + variant) % 3 - 1; }
static bool contributes(int rank, int variant) { return variant && (variant != 1 || rank % 2); }

static int winner(int scope, long sign, int variant)
{
    int best = -1;
    for (int rank = 0; in_scope(scope, test_rank) && rank < test_ranks; rank++)
        if (in_scope(scope, rank) && contributes(rank, variant) &&
            (best < 0 || sign * key_of(rank, variant) > sign * key_of(best, variant)))
            best = rank;
    return best < 0 ? test_rank : best;
}

static void select_record(int scope, int type, bool largest, int variant)
{
    enum { KEY = sizeof(double), PAYLOAD = 21 };
    char *payload = (char *)&x + KEY, *op = largest ? "max" : "min";
    store(type, 0, key_of(test_rank, variant));
    fill_bytes(payload, PAYLOAD, (uint64_t)test_rank);
    if (scope == SCOPE_ALL && variant % 2)
        armci_msg_sel(&x, KEY + PAYLOAD, op, type, contributes(test_rank, variant));
    else
        armci_msg_sel_scope(scope, &x, KEY + PAYLOAD, op, type, contributes(test_rank, variant));
    int best = winner(scope, largest ? 1 : -1, variant);
    EXPECT_EQ(load(type, 0), key_of(best, variant));
    expect_filled(payload, PAYLOAD, (uint64_t)best);
}

void selections(void)
{
    for (int scope = SCOPE_ALL; scope <= SCOPE_MASTERS; scope++)
        for (int type = 0; type < MESSAGE_TYPES; type++)
            for (int i = 0; i < 8; i++)
                select_record(scope, type, i % 2, i / 2);
}

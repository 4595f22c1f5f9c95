// The `convention` block.
#include "isa/convention.h"

#include "isa/load/loader.h"
#include "isa/load/virtual_registers.h"

enum { MAX_STACK_ALIGNMENT = 256 };

struct ConventionPlan {
    Convention convention;
    RegisterList listed;
    Span virtual_span, needs_virtual; // of the line that gives them, and of one that needs them
    bool is_broken;
};

static RegisterList parse_registers(Parser *p) {
    RegisterList list = {0};
    do {
        Tokens names = take_registers(p);
        for (size_t i = 0; i < names.count && !p->has_failed; i++) {
            Parser name = {p->loader, p->arena, p->diags, &names.items[i], &names.items[i + 1]};
            PUSH(p->arena, list, expect_register(&name));
            p->has_failed = name.has_failed;
        }
    } while (accept_words(p, ","));
    return p->has_failed ? (RegisterList){0} : list;
}

static Convention *convention_of(void *plan) {
    return &((ConventionPlan *)plan)->convention;
}

static void set_registers(Parser *p, void *plan) {
    ((ConventionPlan *)plan)->listed = parse_registers(p);
}

static void set_arguments(Parser *p, void *plan) {
    convention_of(plan)->arguments = parse_registers(p);
}

static void set_results(Parser *p, void *plan) {
    convention_of(plan)->results = parse_registers(p);
}

static void set_preserved(Parser *p, void *plan) {
    convention_of(plan)->preserved = parse_registers(p);
}

static void set_alignment(Parser *p, void *plan) {
    const Token *start = peek(p);
    uint64_t cells = (uint64_t)expect_constant(p, "the alignment", 1, MAX_STACK_ALIGNMENT);
    if (!is_power_of_two(cells))
        fail_at(p, span_since(p, start), "the stack's alignment must be a power of two");
    convention_of(plan)->stack_alignment = cells;
}

static void set_stack_size(Parser *p, void *plan) {
    convention_of(plan)->stack_size = (uint64_t)expect_constant(p, "the size", 1, UINT32_MAX);
}

static const Form *expect_bare_form(Parser *p) {
    Span span = peek(p)->span;
    IndexItems forms = expect_mnemonic(p);
    EACH (form, forms)
        if (!((const Form *)*form)->fields.count)
            return *form;
    if (forms.count)
        fail_at(p, span, "this instruction must take no operands");
    return NULL;
}

static void set_interrupt_return(Parser *p, void *plan) {
    convention_of(plan)->interrupt_return = expect_bare_form(p);
}

static void set_enabler(Parser *p, void *plan) {
    convention_of(plan)->interrupt_enabler = expect_bare_form(p);
}

static void set_disabler(Parser *p, void *plan) {
    convention_of(plan)->interrupt_disabler = expect_bare_form(p);
}

static void set_header(Parser *p, void *plan) {
    convention_of(plan)->header = expect_text(p, "a file's name");
}

static const Register *expect_writable(Parser *p) {
    const Register *reg = expect_register(p);
    if (reg && (reg->var.is_fixed || reg == p->loader->machine->pc))
        fail_at(p, p->at[-1].span, "`%s` cannot hold an address of the compiler's choice",
                reg->var.name);
    return reg;
}

static void set_stack_pointer(Parser *p, void *plan) {
    Convention *convention = convention_of(plan);
    const Register *reg = convention->stack_pointer = expect_writable(p);
    if (!reg)
        return;
    convention->sets_stack_pointer = accept_words(p, "=");
    convention->stack_start = reg->var.initial;
    if (convention->sets_stack_pointer || accept_words(p, "preset to"))
        convention->stack_start =
            (uint64_t)expect_constant(p, "the stack's start", 0, bit_mask(reg->var.bits));
    else if (!reg->var.initial)
        fail_at(p, p->at[-1].span,
                "`%s` is 0 at reset; say where the stack starts, as in `stack pointer %s = 0x8000`",
                reg->var.name, reg->var.name);
}

static void set_link(Parser *p, void *plan) {
    convention_of(plan)->link = expect_writable(p);
}

static void set_frame_pointer(Parser *p, void *plan) {
    convention_of(plan)->frame_pointer = expect_register(p);
}

static void set_globals(Parser *p, void *plan) {
    Convention *convention = convention_of(plan);
    convention->memory = expect_memory(p);
    Wide last = convention->memory->cells.count - 1;
    expect_words(p, "at");
    convention->first_global = (uint64_t)expect_constant(p, "the first address", 0, last);
    expect_words(p, "..");
    convention->last_global =
        (uint64_t)expect_constant(p, "the last address", convention->first_global, last);
}

static void set_virtual(Parser *p, void *plan) {
    VirtualRegisters *virtuals = &convention_of(plan)->virtuals;
    const Token *start = peek(p);
    virtuals->first = (uint64_t)expect_constant(p, "the first address", 0, UINT32_MAX);
    expect_words(p, "..");
    virtuals->last = (uint64_t)expect_constant(p, "the last address", virtuals->first, UINT32_MAX);
    ((ConventionPlan *)plan)->virtual_span = span_since(p, start);
}

static void set_avoided(Parser *p, void *plan) {
    ((ConventionPlan *)plan)->needs_virtual = p->at[-1].span;
    Strings avoided = {0};
    do {
        IndexItems forms = expect_mnemonic(p);
        if (forms.count)
            PUSH(p->arena, avoided, ((const Form *)forms.items[0])->mnemonic);
    } while (accept_words(p, ","));
    convention_of(plan)->virtuals.avoided = avoided;
}

static void set_text(Parser *p, void *plan) {
    const char *choices[TEXT_COUNT];
    for (ConventionText text = 0; text < TEXT_COUNT; text++)
        choices[text] = text_meanings[text].words;
    int text = expect_choice(p, choices, TEXT_COUNT);
    if (text < 0)
        return;
    if (text == TEXT_HEADER)
        ((ConventionPlan *)plan)->needs_virtual = p->at[-1].span;
    convention_of(plan)->texts[text] = string_inside_span(expect_string(p, "assembly"));
}

static void check_operation_texts(Parser *p, const Convention *convention) {
    for (ConventionText text = TEXT_MULTIPLY; text < TEXT_COUNT; text++)
        if (convention->texts[text].length && convention->arguments.count < 2)
            fail_at(p, convention->texts[text],
                    "this code takes its operands in the first two `arguments`, which must be real "
                    "registers");
}

static size_t count_in(const RegisterList *list, const Register *reg) {
    size_t count = 0;
    EACH (item, *list)
        count += *item == reg;
    return count;
}

static bool is_free(const Machine *machine, const Convention *convention, const Register *reg) {
    return !count_in(&convention->registers, reg) && !reg->var.is_fixed && reg != machine->pc &&
           reg != convention->stack_pointer && reg != convention->link;
}

static void keep_free_registers(Parser *p, ConventionPlan *plan) {
    Convention *convention = &plan->convention;
    EACH (reg, plan->listed) {
        const IrVar *first = &plan->listed.items[0]->var, *var = &(*reg)->var;
        if (var->bits != first->bits)
            fail_at(p, convention->span,
                    "the `registers` must have one width, but `%s` has %d bits "
                    "and `%s` has %d",
                    first->name, first->bits, var->name, var->bits);
        if (convention->registers.count < MAX_CONVENTION_REGISTERS &&
            is_free(p->loader->machine, convention, *reg))
            PUSH(p->arena, convention->registers, *reg);
    }
    if (convention->registers.count < MIN_CONVENTION_REGISTERS)
        fail_at(p, convention->span,
                "the compiler needs at least %d registers besides the stack "
                "pointer and the link register; list them, as in `registers R0..R5`, or "
                "lend it some memory, as in `virtual registers at 0x10..0x7F`",
                MIN_CONVENTION_REGISTERS);
}

static void check_role(Parser *p, const Convention *convention, const RegisterList *list,
                       const char *role) {
    EACH (reg, *list) {
        const char *name = (*reg)->var.name;
        if (!count_in(&convention->registers, *reg))
            fail_at(p, convention->span,
                    "`%s` is in `%s`, so it must be one of the `registers`, and neither the "
                    "stack pointer nor the link register",
                    name, role);
        else if (count_in(list, *reg) > 1)
            fail_at(p, convention->span, "`%s` is in `%s` twice", name, role);
        else if (list != &convention->preserved && count_in(&convention->preserved, *reg))
            fail_at(p, convention->span, "`%s` cannot be both in `%s` and `preserved`", name, role);
    }
}

// Unless they are named, they are the first that calls may destroy.
static void default_to_first(Parser *p, const Convention *convention, RegisterList *list,
                             size_t count) {
    if (list->count)
        return;
    EACH (reg, convention->registers)
        if (list->count < count && !count_in(&convention->preserved, *reg))
            PUSH(p->arena, *list, *reg);
}

static void settle_abi(Parser *p, Convention *convention) {
    check_role(p, convention, &convention->preserved, "preserved");
    check_role(p, convention, &convention->arguments, "arguments");
    check_role(p, convention, &convention->results, "results");
    default_to_first(p, convention, &convention->arguments, convention->registers.count / 2);
    default_to_first(p, convention, &convention->results, MAX(convention->arguments.count, 1));
    const Register *pointer = convention->frame_pointer;
    if (!convention->results.count)
        fail_at(p, convention->span, "not all of the `registers` can be `preserved`");
    if (pointer &&
        (!count_in(&convention->registers, pointer) || count_in(&convention->arguments, pointer) ||
         count_in(&convention->results, pointer)))
        fail_at(
            p, convention->span,
            "the frame pointer must be one of the `registers`, and carry no argument or result");
    if (convention->has_unnamed_in_registers && !convention->link)
        fail_at(p, convention->span,
                "`unnamed arguments in registers` needs a `link register`, or the return address "
                "would lie between them and those on the stack");
}

static void settle(Parser *p, ConventionPlan *plan) {
    Convention *convention = &plan->convention;
    if (!convention->stack_pointer && !plan->virtual_span.length)
        fail_at(p, convention->span,
                "a convention needs a line such as `stack pointer SP`; or `virtual registers at "
                "0x00..0x3F`, which needs no stack");
    if (!convention->memory)
        fail_at(p, convention->span,
                "a convention needs a line such as `globals in ram at 0x1000..0x1FFF`");
    if (convention->link && convention->link == convention->stack_pointer)
        fail_at(p, convention->span, "the link register cannot be the stack pointer");
    if (plan->virtual_span.length) {
        convention->registers = plan->listed;
        settle_virtual_registers(p, convention, plan->virtual_span);
    } else {
        if (plan->needs_virtual.length)
            fail_at(p, plan->needs_virtual,
                    "this line is for a convention with `virtual registers`");
        keep_free_registers(p, plan);
        settle_abi(p, convention);
    }
}

static void set_origin(Parser *p, void *plan) {
    convention_of(plan)->origin = (uint64_t)expect_constant(p, "the address", 0, UINT32_MAX);
    convention_of(plan)->has_origin = true;
}

// The lines so far, with some changed.
static void add_variant(Parser *p, void *plan) {
    static const Setting settings[] = {
        {"code at", set_origin},        {"code for", set_text, .may_repeat = true},
        {"globals in", set_globals},    {"virtual registers at", set_virtual},
        {"stack size", set_stack_size}, {0},
    };
    ConventionPlan *own = arena_copy(p->arena, plan, sizeof *own);
    own->convention.format = expect_text(p, "the name of a format");
    parse_settings(p, settings, own);
    settle(p, own);
    convention_of(plan)->variant = &own->convention;
}

void build_convention(Parser *p, Declaration *declaration) {
    static const Setting settings[] = {
        {"registers", set_registers},
        {"stack pointer", set_stack_pointer},
        {"link register", set_link},
        {"globals in", set_globals},
        {"arguments", set_arguments},
        {"results", set_results},
        {"preserved", set_preserved},
        {"frame pointer", set_frame_pointer},
        {"stack alignment", set_alignment},
        {"stack size", set_stack_size},
        FLAG_SETTING("wide arguments may split", ConventionPlan, convention.splits_arguments),
        FLAG_SETTING("unnamed arguments in registers", ConventionPlan,
                     convention.has_unnamed_in_registers),
        {"interrupts end with", set_interrupt_return},
        {"interrupts enabled by", set_enabler},
        {"interrupts disabled by", set_disabler},
        {"header", set_header},
        FLAG_SETTING("image is read only", ConventionPlan, convention.has_read_only_image),
        FLAG_SETTING("memory starts dirty", ConventionPlan, convention.starts_dirty),
        {"virtual registers at", set_virtual},
        {"avoid", set_avoided},
        {"code for", set_text, .may_repeat = true},
        {"for format", add_variant, .may_repeat = true},
        {0},
    };
    Loader *loader = p->loader;
    if (!loader->convention)
        loader->convention = NEW(p->arena, ConventionPlan);
    loader->convention->convention.span = declaration->keyword->span;
    parse_settings(p, settings, loader->convention);
    loader->convention->is_broken |= p->has_failed;
}

void complete_convention(Loader *loader) {
    ConventionPlan *plan = loader->convention;
    if (!plan || plan->is_broken)
        return;
    Parser p = {loader, loader->arena, loader->diags};
    settle(&p, plan);
    check_operation_texts(&p, &plan->convention);
    loader->machine->convention = &plan->convention;
}

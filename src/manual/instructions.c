// The manual's entries for instructions: one for each declaration, with a row for each form.
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

#include "isa/dialect.h"
#include "manual/page.h"
#include "manual/usage.h"

void page_syntax(const Page *page, const Form *form, size_t spelling, bool has_markup) {
    const Spelling *parts = &form->spellings.items[spelling];
    EACH (part, *parts) {
        Writer literal = writer_in_memory(page->arena);
        dialect_write_literal(&literal, page->machine->dialects.items[0], part->text,
                              part == parts->items);
        page_string(page, writer_string(&literal));
        if (part->field < 0)
            break;
        if (has_markup)
            write_format(page->out, "<var class=\"c%d\">", part->field % COLOURS);
        page_string(page, form->fields.items[part->field].name);
        page_markup(page, has_markup ? "</var>" : "");
    }
}

static void write_operands(const Page *page, const Form *form) {
    page_markup(page, "<div class=\"types\">");
    EACH (field, form->fields) {
        page_markup(page, field == form->fields.items ? "" : ", ");
        page_string(page, field->name);
        page_markup(page, ":&nbsp;");
        page_name(page, text_of(field->type->name));
    }
    page_markup(page, "</div>");
}

static int compare_registers(const void *left, const void *right) {
    return (*(const IrVar *const *)left)->index - (*(const IrVar *const *)right)->index;
}

static void write_changes(const Page *page, const Form *form) {
    IrVars written = usage_of(page->arena, form).written;
    if (written.count)
        qsort(written.items, written.count, sizeof *written.items, compare_registers);
    const IrVar *shown = NULL;
    EACH (var, written) {
        if (*var == shown || page->machine->registers.items[(*var)->index]->is_hidden)
            continue;
        page_markup(page, shown ? " <code>" : "<div class=\"changes\">changes <code>");
        page_string(page, (*var)->name);
        page_markup(page, "</code>");
        shown = *var;
    }
    page_markup(page, shown ? "</div>" : "");
}

static void write_form(const Page *page, const Form *form) {
    bool is_pseudo = form->expansion.count > 0;
    write_format(page->out, "<tr id=\"%c%d\"><td class=\"syntax\">", is_pseudo ? 'p' : 'i',
                 form->index);
    for (size_t i = 0; i < form->spellings.count; i++) {
        page_markup(page, "<div>");
        page_syntax(page, form, i, true);
        page_markup(page, "</div>");
    }
    write_operands(page, form);
    if (!is_pseudo) {
        page_markup(page, "</td><td>");
        page_diagram(page, form);
        write_format(page->out, "</td><td class=\"cost\">%d cell%s, %" PRIu64 "%s cycle%s",
                     form->length, plural((uint64_t)form->length), form->cycles,
                     form->has_extra_cycles ? "+" : "",
                     plural(form->cycles + form->has_extra_cycles));
        write_changes(page, form);
    }
    page_markup(page, "</td></tr>\n");
}

static void write_title(const Page *page, const Form *const *forms, size_t count) {
    enum { MOST_SHOWN = 10 };
    Map shown = {0};
    page_markup(page, "<h3>");
    for (size_t i = 0; i < count; i++) {
        Text mnemonic = text_of(forms[i]->mnemonic);
        if (!mnemonic.length || map_get(&shown, mnemonic))
            continue;
        map_put(page->arena, &shown, mnemonic, forms[i]);
        if (shown.count <= MOST_SHOWN) {
            page_text(page, mnemonic);
            page_markup(page, " ");
        }
    }
    if (!shown.count)
        page_syntax(page, forms[0], 0, false);
    page_markup(page, shown.count > MOST_SHOWN ? "&hellip;</h3>" : "</h3>");
}

// The rows spell out the classes of operands, whose names the semantics use.
static void write_general_syntax(const Page *page, const Form *form) {
    Text quoted = sources_text(page->sources, form->span);
    page_markup(page, "<p class=\"faint\">Each row is a case of <code>");
    page_code(page, (Text){quoted.start + 1, quoted.length - 2});
    page_markup(page, "</code></p>\n");
}

static void write_family(const Page *page, const Form *const *forms, size_t count) {
    page_markup(page, "<article>");
    write_title(page, forms, count);

    page_prose(page, forms[0]->doc);
    page_markup(page, "<table class=\"forms\">\n");
    for (size_t i = 0; i < count; i++)
        write_form(page, forms[i]);
    page_markup(page, "</table>\n");
    if (forms[0]->choices.count)
        write_general_syntax(page, forms[0]);
    Text meaning = form_effect(page->arena, page->sources, forms[0]);
    if (meaning.length)
        page_source(page, meaning);
    if (!forms[0]->semantics && !forms[0]->expansion.count)
        page_markup(page, "<p class=\"faint\">The description gives no semantics.</p>");
    page_markup(page, "</article>\n");
}

// A form with the prefix is left to the prefix's own entry.
static void write_category(const Page *page, const Forms *all, const Category *category) {
    Forms forms = {0};
    EACH (form, *all)
        if ((*form)->category == category && !(*form)->plain)
            PUSH(page->arena, forms, *form);
    if (category && forms.count) {
        page_markup(page, "<h3 class=\"category\">");
        page_string(page, category->title);
        page_markup(page, "</h3>\n");
        page_prose(page, all == &page->machine->forms ? category->doc : NULL);
    }
    for (size_t first = 0, end; first < forms.count; first = end) {
        end = family_end(&forms, first);
        write_family(page, forms.items + first, end - first);
    }
}

void page_instructions(const Page *page, const Forms *forms) {
    write_category(page, forms, NULL);
    EACH (category, page->machine->categories)
        write_category(page, forms, *category);
}

static int compare_mnemonics(const void *left, const void *right) {
    const Form *a = *(const Form *const *)left, *b = *(const Form *const *)right;
    int order = strcasecmp(a->mnemonic, b->mnemonic);
    order = order ? order : (a->expansion.count > 0) - (b->expansion.count > 0);
    return order ? order : a->index - b->index;
}

void page_index(const Page *page) {
    Forms forms = {0};
    EACH (form, page->machine->forms)
        PUSH(page->arena, forms, *form);
    EACH (form, page->machine->pseudos)
        PUSH(page->arena, forms, *form);
    if (forms.count)
        qsort(forms.items, forms.count, sizeof *forms.items, compare_mnemonics);
    const char *previous = "";
    EACH (item, forms) {
        const Form *form = *item;
        if (strcasecmp(form->mnemonic, previous) == 0)
            continue;
        write_format(page->out, "<a href=\"#%c%d\">", form->expansion.count ? 'p' : 'i',
                     form->index);
        page_string(page, previous = form->mnemonic);
        page_markup(page, "</a>\n");
    }
}

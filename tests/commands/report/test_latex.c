#include "tests/commands/report/documents.h"

static const char *latex_missing(void) {
    const char *missing = program_missing("pdflatex", "texlive-latex-recommended");
    if (!missing && system("kpsewhich tikz.sty lmodern.sty booktabs.sty float.sty >/dev/null") != 0)
        return "no TikZ or Latin Modern (the packages texlive-pictures and lmodern)";
    return missing;
}

SUITE_NEEDS(latex_missing)

static const char *compile_text(const char *latex) {
    const outcome result =
        RUN("pdflatex", "-halt-on-error", "-no-shell-escape", "-draftmode", "-output-directory",
            scratch_path(""), scratch_file("report.tex", latex));
    const char *fault = strstr(result.output, "\n!");
    ck_assert_msg(result.status == 0, "%.600s", fault ? fault : result.output);
    return result.output;
}

static const char *compile(const json_t *document) {
    return compile_text(rendered(document, "latex"));
}

TEST(a_table_of_several_results_compiles_and_fits) {
    const char *ran = "results/h200.run.json", *others = "results/h200.others.json";
    assert_lacks(
        compile_text(
            FAIRSPEED("report", ran, others, "results/h200.compare.json", "-f", "latex").output),
        "Overfull");
    compile_text(FAIRSPEED("report", ran, others, saved(made_hostile(document_at(ran)), "ran.json"),
                           saved(made_hostile(document_at(others)), "others.json"), "-f", "latex")
                     .output);
}

TEST(every_document_compiles) {
    for (char *const *path = all_documents(); *path; path++)
        compile(document_at(*path));
}

TEST(an_ordinary_report_fits_its_page) {
    const char *log = compile(document_named("simulated-run"));
    assert_lacks(log, "Overfull");
}

TEST(hostile_text_compiles) {
    compile(made_hostile(document_named("format-1")));
    compile(made_hostile(document_named("simulated-audit")));
}

TEST(every_latin_letter_and_an_endless_line_compile) {
    json_t *document = document_named("lint"),
           *finding = json_array_get(fair_json_at(document, "findings"), 0);
    char letters[2 * 0x200 + 1] = "", *end = letters;
    for (int c = 0x80; c < 0x280; c++) {
        *end++ = (char)(0xc0 | c >> 6);
        *end++ = (char)(0x80 | (c & 0x3f));
    }
    char *endless = memset(fair_allocate(300001, 1), '^', 300000);
    json_object_set_new(finding, "message", json_string(letters));
    json_object_set_new(finding, "source", json_string(endless));
    free(endless);
    compile(document);
}

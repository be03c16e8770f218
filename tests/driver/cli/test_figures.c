/* The figures of the manual are those of the documents in results/. */
#include "tests/commands/report/documents.h"

static const char *jq_missing(void) {
    return program_missing("jq", "jq");
}

SUITE_NEEDS(jq_missing)

static const char *report_of(const char *name, const char *format) {
    const char *report = rendered(document_at(text_of("results/%s.json", name)), format);
    ck_assert_msg(*report, "%s gives no report", name);
    return report;
}

static void assert_has_tables(const char *page, const char *markdown) {
    const char *text = file_text(page);
    int rows = 0;
    for (char *rest = (char *)text_of("%s", markdown), *line; (line = strsep(&rest, "\n"));) {
        if (*line == '|') {
            ck_assert_msg(strstr(text, line), "%s lacks: %s", page, line);
            rows++;
        }
    }
    ck_assert_int_gt(rows, 2);
}

/* The query makes a sentence of the figures in an array of the documents that match. */
static void assert_has_sentence(const char *page, const char *query, const char *pattern) {
    const outcome sentence = RUN("sh", "-c", "jq -sj \"$0\" $1", query, pattern);
    assert_status(sentence, 0);
    ck_assert_str_ne(sentence.output, "");
    assert_contains(file_text(page), sentence.output);
}

static const struct {
    const char *name, *page;
} benchmarks[] = {
    {"epyc-2-cores.claim", "docs/claim.md"},   {"epyc-2-cores.class", "docs/grade.md"},
    {"epyc-2-cores.copies", "docs/audit.md"},  {"epyc-2-cores.intervals", "docs/performance.md"},
    {"epyc-2-cores.lint", "docs/lint.md"},     {"epyc-2-cores.python-tracing", "docs/python.md"},
    {"epyc-2-cores.replay", "docs/audit.md"},  {"epyc-2-cores.reports", "docs/performance.md"},
    {"h200.copies", "docs/audit.md"},          {"h200.memory", "docs/performance.md"},
    {"h200.python-tracing", "docs/python.md"}, {"h200.score", "docs/audit.md"},
    {"h100.tracing", "docs/audit.md"},         {"epyc-2-cores.score", "docs/audit.md"},
};

TEST_EACH(each_benchmark_has_its_table, FAIR_COUNT_OF(benchmarks)) {
    assert_has_tables(benchmarks[_i].page, report_of(benchmarks[_i].name, "markdown"));
}

/* The median, over the documents, of one column in each of the last two rows. */
#define SHAPES(side)                                                                               \
    "map([.benchmark[-2:][].figures[] | select(.measure == \"" side " over its peer\").value])"    \
    " | transpose | map(sort[length / 2 | floor]) | \"| \\(.[0]) | \\(.[1]) |\""

static const struct {
    const char *pattern, *query;
} speed_sentences[] = {
    {"results/epyc-2-cores.likwid.json",
     "[.[].benchmark[].figures[] | select(.measure == \"Ratio\").value]"
     " | \"are \\(min) to \\(max) times\""},
    {"results/epyc-2-cores.shapes.json", SHAPES("CPU")},
    {"results/h200.shapes-*.json", SHAPES("GPU")},
    {"results/h200.shapes-*.json", SHAPES("CPU")},
    {"results/h200.shapes-*.json",
     "map([.benchmark[:-2][].figures[] | select(.measure == \"CPU over its peer\").value | "
     "numbers])"
     " | transpose | map(sort[1]) | \"the median of each shape is \\(min) or more\""},
    {"results/h200.mkl.json",
     "[.[].workloads[].repeats[].tuned[].versus_vendor.value] | sort[1] * 100 | round / 100"
     " | \"`amx` is \\(.) times\""},
    {"results/h100.fused-*.json",
     "map([.workloads[] | select(.name == \"stencil\").implementations[]"
     " | {key: (.side + .name), value: (.device_s // .median_s)}] | from_entries"
     " | [.\"cpuall-cores\" / .cpufused, .gpustrips / .gpufused])"
     " | transpose | map(sort[1] * 10 | round / 10)"
     " | \"is \\(.[0]) times as fast on the CPU and \\(.[1]) times on the GPU\""},
};

TEST_EACH(each_figure_of_speed_is_that_of_its_documents, FAIR_COUNT_OF(speed_sentences)) {
    assert_has_sentence("docs/performance.md", speed_sentences[_i].query,
                        speed_sentences[_i].pattern);
}

static const char *const mutation_sentences[] = {
    ".[0] | (.benchmark | length - 1) as $kinds"
    " | [.benchmark[-1].figures[].value] as [$all, $caught, $right, $refused]"
    " | \"In \\($kinds) functions, \\($all) mutants change a result and \\($caught) are caught."
    " Of \\($right) right versions, \\($refused) are refused in\"",
    "[.[].benchmark[].figures[-1].value] | \"takes at most \\(max) s of CPU time\"",
};

TEST_EACH(the_checkers_figures_are_those_of_the_mutation_benchmark,
          FAIR_COUNT_OF(mutation_sentences)) {
    assert_has_sentence("docs/compare.md", mutation_sentences[_i],
                        "results/epyc-2-cores.mutants.json");
}

static const char *const scripts[] = {
    "tests/benchmarks/peers.sh results/h200.run-12-cores.json results/h200.others.json "
    "results/h200.tuned-*.json",
    "tests/benchmarks/peers.sh results/h100.fused-*.json results/h100.gemv.json",
    "tests/benchmarks/off_sizes.sh results/h200.run-12-cores.json results/h200.others.json "
    "results/h200.off-*.json",
};

TEST_EACH(the_tables_of_speed_are_as_the_scripts_print_them, FAIR_COUNT_OF(scripts)) {
    assert_has_tables("docs/performance.md", RUN("sh", "-c", scripts[_i]).output);
}

/* What each page's output is from: documents in results/, or a command that measures nothing. */
static const struct {
    const char *page, *results[4], *command[4];
} outputs[] = {
    {"README.md", {"h200.run", "h200.compare", "h200.audit", "h200.python-audit"}},
    {"docs/python.md", {"h200.python-audit"}},
    {"docs/audit.md", {"h200.audit"}},
    {"docs/method.md", {"h200.sweep"}},
    {"docs/performance.md", {"h200.others"}},
    {"docs/compare.md", {"h200.compare"}},
    {"docs/grade.md", {"h200.grade"}},
    {"docs/machine.md", {"h200.probe", "h200.bandwidth", "h200.burn", "h200.counters"}},
    {"docs/reports.md",
     {"h200.compare"},
     {"report", "results/h200.compare.json", "results/h200.run.json"}},
    {"docs/claim.md", .command = {"claim", "100x", "--cpu=Core i7-960", "--gpu=GTX 280"}},
    {"docs/lint.md", .command = {"lint", "examples/audit/vecadd.cu", "--no-toolkit"}},
};

/* Output is shown in blocks that name no language, with "..." for what is left out. */
TEST_EACH(each_page_shows_real_output, FAIR_COUNT_OF(outputs)) {
    const char *const *words = outputs[_i].command, *printed = "";
    if (words[0]) {
        const outcome run = FAIRSPEED(words[0], words[1], words[2], words[3]);
        if (run.status == FAIR_EXIT_CANNOT && !strcmp(words[0], "lint"))
            return; /* built without libclang */
        printed = run.output;
    }
    for (int i = 0; i < FAIR_COUNT_OF(outputs[_i].results) && outputs[_i].results[i]; i++)
        printed = text_of("%s%s", printed, report_of(outputs[_i].results[i], "text"));
    const char *page = outputs[_i].page, *fence = NULL;
    int shown = 0;
    for (char *rest = (char *)file_text(page), *line; (line = strsep(&rest, "\n"));) {
        if (strncmp(line, "```", 3) == 0) {
            fence = fence ? NULL : line;
        } else if (fence && strcmp(fence, "```") == 0 && strcmp(line, "...") != 0) {
            ck_assert_msg(strstr(printed, line), "%s shows what was not printed: %s", page, line);
            shown++;
        }
    }
    ck_assert_int_gt(shown, 0);
}

TEST(the_picture_is_the_tools) {
    const outcome drawn =
        FAIRSPEED("report", "results/h200.run.json", "--figure=ladder-amplitude", "--format=svg");
    ck_assert_msg(strcmp(drawn.output, file_text("docs/ladder.svg")) == 0,
                  "docs/ladder.svg is old");
}

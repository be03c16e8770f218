/* What an author lifts into a paper: the paragraph, the tables, and one table of several results.
 */
#include "tests/commands/report/documents.h"
#include "tests/support/devices.h"

static const char *const compared = "results/h200.compare.json", *const ran =
                                                                     "results/h200.run.json";

static const char *paragraph_of(const json_t *document) {
    const char *start = strstr(rendered(document, "markdown"), "\n> For");
    return text_of("%.*s", (int)(strstr(start, "\n## ") - start), start);
}

TEST(the_paragraph_names_the_compiler_of_the_baseline_without_flags) {
    const char *text = paragraph_of(document_at(compared));
    assert_contains(text, "; CPU compiler gcc-13; GPU compiler nvcc; CUDA runtime");
    assert_lacks(text, "GNU 12");
    assert_lacks(text, " -");
    assert_contains(rendered(document_at(compared), "text"), "-O3 -march=native");
    assert_contains(paragraph_of(document_at(ran)), "; CPU compiler GNU 12.2.0; CUDA runtime");
}

TEST(a_built_in_baseline_was_compiled_with_fairspeed) {
    json_t *document = document_at(compared);
    json_object_del((json_t *)row_of(workload_at(document, 0), "cpu", "saxpy"), "file");
    assert_contains(paragraph_of(document), "; CPU compiler GNU 12.2.0; GPU compiler nvcc;");
}

TEST(the_roofline_gives_the_tables_rates_and_ceilings) {
    const char *path = "results/h200.off-sgemm.json";
    const char *text = FAIRSPEED("report", path).output,
               *figure = FAIRSPEED("report", path, "--figure=roofline", "-f", "svg").output;
    static const char *const figures[] = {"195,000",       "49,800",         "163,000",
                                          "1,760 GFLOP/s", "66,100 GFLOP/s", "4,620 GB/s"};
    for (int i = 0; i < FAIR_COUNT_OF(figures); i++) {
        assert_contains(text, figures[i]);
        assert_contains(figure, figures[i]);
    }
}

TEST(a_workload_that_writes_is_under_a_ceiling_that_the_table_gives) {
    json_t *document = document_at(compared);
    json_object_set_new((json_t *)workload_at(document, 0), "flops", json_real(2e7));
    json_object_set_new((json_t *)row_of(workload_at(document, 0), "cpu", "saxpy"), "gflops",
                        json_real(20));
    const char *html = rendered(document, "html");
    assert_contains(html, "2,230 GFLOP/s, 130 GB/s, 149 writing");
    assert_contains(html, "CPU: 149 GB/s, 2,230 GFLOP/s");
}

TEST(the_ladder_gives_a_row_the_time_that_its_table_does) {
    assert_lacks(rendered(document_at(compared), "text"), "965 us");
}

TEST(latex_tables_have_a_caption_and_a_label_of_their_own) {
    for (char *const *path = all_documents(); *path; path++) {
        const char *latex = rendered(document_at(*path), "latex");
        for (const char *at = latex; (at = strstr(at, "\\begin{table}")); at++) {
            const char *head = text_of("%.*s", (int)(strstr(at, "\\begin{tabular}") - at), at);
            assert_contains(head, "\\caption{");
            assert_contains(head, "\\label{tab:");
            const char *label = strstr(head, "\\label");
            ck_assert_msg(
                !strstr(at + strlen(head), text_of("%.*s", (int)strcspn(label, "\n"), label)),
                "%s repeats %s", *path, label);
        }
    }
    const char *latex = rendered(document_at(compared), "latex");
    assert_contains(latex, "\\caption{Implementations: saxpy (n=10000000). ");
    assert_contains(latex, "\\label{tab:implementations-saxpy-n-10000000}");
    assert_contains(latex, "& 62 \u00b5s & 58 \u00b5s &");
    assert_contains(latex, "took 970 \u00b5s.");
}

TEST(latex_leaves_words_and_source_that_look_like_microseconds) {
    json_t *document = document_named("lint"),
           *finding = json_array_get(fair_json_at(document, "findings"), 0);
    json_object_set_new(finding, "message", json_string("2 users told us"));
    json_object_set_new(finding, "source", json_string("wait 5 us"));
    assert_contains(rendered(document, "latex"), "2 users told us");
    assert_contains(rendered(document, "latex"), "wait\\ 5\\ us");
}

TEST(only_compare_marks_mistakes_that_the_author_did_not_make) {
    const char *text = rendered(document_at(compared), "text");
    assert_contains(text, "Wait for the GPU* ");
    assert_contains(text, "All cores*: data resident");
    assert_contains(text, "Copies included, pinned memory: end to end");
    assert_contains(text, "* Not a mistake of yours");
    const char *figure = rendered(document_at(compared), "svg");
    assert_contains(figure, ">Optimised for this CPU*<");
    assert_contains(figure, "* Not a mistake of yours");
    assert_lacks(rendered(document_at(ran), "html"), "Not a mistake");
}

TEST(double_constants_are_the_authors_own_mistake) {
    use_no_device();
    const outcome result =
        FAIRSPEED("compare", "--signature=void f(int n, const float x[n], float y[n])",
                  "--size=n=4096", "--rounds=6", "--cpu",
                  scratch_file("f.c", "void f(int n, const float *x, float *y) {\n    for (int i = "
                                      "0; i < n; i++)\n        y[i] = x[i] * 0.1;\n}\n"));
    assert_contains(result.output, "Optimised for this CPU* ");
    assert_contains(result.output, "Float constants and functions ");
}

/* ---- Several results */

static const char *on_another_gpu(void) {
    json_t *document = document_at(compared);
    json_string_set(fair_json_at(document, "machine.gpu.name"), "Other card");
    return saved(document, "other.json");
}

TEST_EACH(several_results_give_one_table_in_every_format, FORMAT_COUNT) {
    const outcome result = FAIRSPEED("report", compared, ran, "-f", report_formats[_i]);
    assert_status(result, 0);
    assert_contains(result.output, "saxpy");
    assert_contains(result.output, "amplitude");
    assert_lacks(result.output, "machines differ");
    assert_contains(
        FAIRSPEED("report", compared, on_another_gpu(), "-f", report_formats[_i]).output,
        "Other card");
    assert_contains(
        FAIRSPEED("report", compared, document_path("simulated-run"), "-f", report_formats[_i])
            .output,
        "SIMULATED");
}

TEST(each_row_has_the_figures_of_its_own_report) {
    const char *text = FAIRSPEED("report", compared, ran, "-f", "markdown").output;
    assert_contains(text, "| saxpy (n=10000000; FP32) | 970 us | 62 us | 15x (13 to 18) | 0.42x "
                          "(0.39 to 0.44) | 16 |\n| amplitude (");
    assert_contains(text, "FP32), tensor cores, AMX | 57.1 ms | 703 us | 81x (79 to 84) |");
    assert_contains(FAIRSPEED("report", compared, ran, "-f", "csv").output,
                    ",saxpy,16,0.0009651,saxpy,false,6.182e-05,15.3858729,");
}

TEST(a_row_is_about_the_authors_kernel_even_if_other_code_is_faster) {
    json_t *document = document_at(compared);
    json_real_set(fair_json_at(workload_at(document, 0), "speedup.resident.value"), 99);
    assert_contains(FAIRSPEED("report", saved(document, "own.json"), ran).output, "15x (13 to 18)");
}

TEST(the_caption_says_that_machines_differ) {
    const char *latex = FAIRSPEED("report", compared, on_another_gpu(), "-f", "latex").output;
    assert_contains(latex, "\\caption{Speedups. The machines differ");
    assert_contains(latex, "Machine 2: Intel(R) Xeon(R) Processor, 16 cores; Other card.");
    assert_contains(latex, "saxpy (n=10000000; FP32), machine 2 &");
}

TEST(rows_that_would_read_alike_name_their_files) {
    assert_contains(
        FAIRSPEED("report", compared, saved(document_at(compared), "again.json"), "-f", "markdown")
            .output,
        "| saxpy (n=10000000; FP32), in results/h200.compare.json |");
}

TEST(findings_and_what_is_left_out_come_with_the_table) {
    json_t *document = document_at(ran);
    json_object_del((json_t *)workload_at(document, 0), "speedup");
    const char *text = FAIRSPEED("report", saved(document, "part.json"), "results/h200.audit.json",
                                 "-f", "markdown")
                           .output;
    assert_contains(text, "amplitude is left out, since no correct GPU code was timed.");
    assert_contains(text, ", audited | 1.59 ms |");
    assert_contains(text, "single-thread-baseline: ");
}

TEST(a_result_without_a_speedup_is_refused_by_name) {
    assert_refused(FAIRSPEED("report", ran, "results/h200.probe.json"),
                   "results/h200.probe.json, a result of probe, has no speedup");
    assert_refused(FAIRSPEED("report", "results/xeon-2-cores.run.json", ran),
                   "no correct GPU code was timed");
    json_t *document = document_at(compared);
    json_object_set_new(document, "verdict", json_string("invalid"));
    assert_refused(FAIRSPEED("report", ran, saved(document, "bad.json")), "its verdict is invalid");
    const char *second = saved(document_at(compared), "second.json");
    assert_refused(FAIRSPEED("report", ran, second, "-f", "html", "-o", second),
                   "would be overwritten");
}

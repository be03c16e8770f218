/* Reports in headless Chromium, at the width of a desk and of a phone. A report's own policy blocks
 * every request and says so on the console, so a quiet console means that it made none. */
#include "tests/commands/report/documents.h"

static const char *browser_missing(void) {
    if (!succeeds("fc-list 'DejaVu Sans' | grep ."))
        return "no DejaVu Sans (the packages fontconfig and fonts-dejavu-core)";
    return program_missing("chromium", "chromium");
}

SUITE_NEEDS(browser_missing)

static const char *replaced(const char *text, const char *part, const char *replacement) {
    const char *at = strstr(text, part);
    ck_assert_msg(at, "there is no '%s'", part);
    return text_of("%.*s%s%s", (int)(at - text), text, replacement, at + strlen(part));
}

static void add_frames(fair_strings *frames, const char *html) {
    const char *name = text_of("%zu.html", frames->count);
    html = replaced(html, "; style-src", "; script-src 'nonce-inspect'; style-src");
    scratch_file(name, replaced(html, "</body>",
                                text_of("<script nonce=inspect>%s</script></body>",
                                        file_text("tests/commands/report/inspect.js"))));
    fair_strings_add(frames, "<iframe src=%s width=900></iframe>", name);
    fair_strings_add(frames, "<iframe src=%s width=360></iframe>", name);
}

/* What the frames wrote to the console. Frees them. */
static const char *console_of(fair_strings *frames) {
    char *page = fair_strings_join(frames, "\n");
    const outcome result =
        RUN("chromium", "--headless", "--no-sandbox", "--disable-gpu", "--no-first-run",
            "--disable-background-networking", "--disable-component-update",
            "--host-resolver-rules=MAP * ~NOTFOUND",
            text_of("--user-data-dir=%s", scratch_path("profile")), "--enable-logging=stderr",
            "--dump-dom", text_of("file://%s", scratch_file("all.html", page)));
    free(page);
    fair_strings_free(frames);
    assert_status(result, 0);
    return result.errors;
}

/* As on a machine with no look-alike of Helvetica. DejaVu Sans is among the widest of its kind. */
static void leave_only_dejavu(void) {
    const char *fonts = scratch_path("fonts");
    assert_status(
        RUN("sh", "-c",
            "mkdir \"$0\" && fc-list -f '%{file}\\n' 'DejaVu Sans' | xargs -d '\\n' cp -t \"$0\"",
            fonts),
        0);
    const char *settings = text_of("<fontconfig><dir>%s</dir><cachedir>%s</cachedir></fontconfig>",
                                   fonts, scratch_path("cache"));
    setenv("FONTCONFIG_FILE", scratch_file("fonts.conf", settings), 1);
    assert_contains(RUN("fc-match", "Helvetica").output, "DejaVu Sans");
}

TEST_EACH(every_report_opens_with_no_error_request_or_overlap, 2) {
    if (_i)
        leave_only_dejavu();
    fair_strings frames = {0};
    for (char *const *path = all_documents(); *path; path++)
        add_frames(&frames, rendered(document_at(*path), "html"));
    add_frames(&frames, rendered(made_hostile(document_named("simulated-run")), "html"));
    add_frames(&frames, FAIRSPEED("report", "results/h200.compare.json", "results/h200.run.json",
                                  "results/h200.others.json", "-f", "html")
                            .output);
    size_t unheard = frames.count;
    for (const char *line = console_of(&frames); (line = strstr(line, ":CONSOLE"));
         line++, unheard--)
        ck_assert_msg(!strncmp(line + strcspn(line, "\""), "\"sound\"", 7), "%.700s", line);
    ck_assert_uint_eq(unheard, 0);
}

TEST(the_inspection_notices_faults) {
    const char *html = rendered(document_named("claim"), "html");
    html = replaced(html, "</svg>",
                    "<text x=9 y=20>one</text><text x=9 y=20>two</text></svg><img src=local.png>");
    fair_strings frames = {0};
    add_frames(&frames, html);
    const char *console = console_of(&frames);
    assert_contains(console, "two overlaps one");
    assert_contains(console, "Content Security Policy");
}

/* The page's policy and its look. */
#include "studio/report/html.h"

static const char policy[] = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; "
                             "base-uri 'none'; form-action 'none'";

static const char style[] =
    ":root{color-scheme:light dark;--page:#fff;--ink:#1c2024;--dim:#59636e;--rule:#d3d9df;"
    "--band:#f4f6f8;--old:#ffecec;--old-word:#ffb8b8;--new:#e4f9e8;--new-word:#9fe8b0;"
    "--warn:#8a5a00}\n"
    "@media(prefers-color-scheme:dark){:root{--page:#14171b;--ink:#e3e7eb;--dim:#9aa4af;"
    "--rule:#353c45;--band:#1e2329;--old:#361d20;--old-word:#7d2b31;--new:#162e1f;"
    "--new-word:#22633a;--warn:#e6b450}}\n"
    "body{background:var(--page);color:var(--ink);font:15px/1.45 system-ui,sans-serif;"
    "max-width:90rem;margin:1.5rem auto;padding:0 1rem;overflow-wrap:anywhere}\n"
    "h1{font-size:1.5rem}h2{font-size:1.15rem;display:inline}\n"
    "summary{cursor:pointer}.section,section{margin:1.2rem 0}section>h2{display:block}\n"
    "table{border-collapse:collapse}\n"
    ".section table{margin-top:.5rem}\n"
    ".section td,.section th{text-align:left;vertical-align:top;padding:.2rem 1.2rem .2rem 0;"
    "border-bottom:1px solid var(--rule);white-space:pre-wrap}\n"
    ".section td:first-child{white-space:nowrap}\n"
    ".numbers tr>:last-child{text-align:right;white-space:nowrap}\n"
    "strong,.note{color:var(--warn)}\n"
    ".change{border:1px solid var(--rule);border-radius:4px;margin:.3rem 0;"
    "content-visibility:auto;contain-intrinsic-size:auto 2rem}\n"
    ".change>summary,div.change{background:var(--band);padding:.25rem .6rem}\n"
    "div.change{padding-left:1.6rem}\n"
    /* Without a script only this can unfold them all, so a browser that lacks it gets no box. */
    "label{display:none}@supports selector(::details-content){label{display:block}"
    "section:has(>label>:checked)>::details-content{content-visibility:visible}}\n"
    ".action{display:inline-block;min-width:4rem}.action,.gist,.omitted{color:var(--dim)}\n"
    ".path{font-weight:600;white-space:pre-wrap;margin-right:.6rem}\n"
    ".tag{border:1px solid var(--dim);border-radius:1rem;padding:0 .5rem;font-size:.8rem;"
    "white-space:nowrap}\n"
    ".note,.omitted{margin:.4rem .6rem}\n"
    ".lines{width:100%;table-layout:fixed;font:12.5px/1.4 ui-monospace,monospace;tab-size:4}\n"
    ".lines td{white-space:pre-wrap;vertical-align:top;padding:0 .4rem;unicode-bidi:isolate}\n"
    ".lines th{color:var(--dim);font-weight:400;text-align:right;vertical-align:top;"
    "padding:0 .4rem;user-select:none}\n"
    ".lines .place{background:var(--band);color:var(--dim)}col.number{width:11ch}\n"
    ".old{background:var(--old)}.new{background:var(--new)}\n"
    "del,ins{text-decoration:none}del{background:var(--old-word)}"
    "ins{background:var(--new-word)}\n"
    ".pictures{display:flex;gap:1rem;margin:.6rem}figure{margin:0;min-width:0}\n"
    "figcaption{color:var(--dim);font-size:.85rem}\n"
    "img{max-width:100%;height:auto;image-rendering:pixelated;outline:1px solid var(--rule);"
    "background:repeating-conic-gradient(#999 0 25%,#bbb 0 50%) 0 0/16px 16px}\n";

void html_append_head(Buffer *out, const char *const labels[SIDE_COUNT])
{
    buffer_printf(out,
                  "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                  "<meta http-equiv=\"Content-Security-Policy\" content=\"%s\">\n"
                  "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                  "<title>Sign-off: ",
                  policy);
    html_append_ends(out, labels[SIDE_OLD], labels[SIDE_NEW]);
    buffer_printf(out, "</title>\n<style>\n%s</style>\n</head>\n<body>\n", style);
}

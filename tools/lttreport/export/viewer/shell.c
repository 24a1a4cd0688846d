// SPDX-License-Identifier: GPL-2.0
#include "embed.h"
#include "output/text.h"
#include "shell.h"

#define FOLDER	"export/viewer/page/"
/* Every script in that folder. */
#define MODULES \
	"actions,arrows,axis,bars,calls,columns,critical,details,dom,files,flame,format," \
	"geometry,header,info,keys,labels,lane,links,log,loops,main,overview,pack," \
	"panel,pointer,procs,profile,rows,search,stalls,state,syscalls,table,tabs,theme," \
	"time,timeline,tooltip,trace,view,wakes"

EMBED(page_css, FOLDER "page.css");
EMBED(page_html, FOLDER "page.html");
asm(".pushsection .rodata\npage_modules:\n.irp module," MODULES "\n"
	".asciz \"\\module\"\n.incbin \"" FOLDER "\\module\\().js\"\n.byte 0\n"
	".endr\n.byte 0\n.popsection");

/* The page can load nothing, and can send nothing anywhere. */
#define POLICY	"default-src 'none'; script-src 'unsafe-inline' data:; style-src 'unsafe-inline'"

/* An import map lets the modules find each other within one file, with no bundler. */
static void write_modules(FILE *file)
{
	fputs("<script type=\"importmap\">{\"imports\":{", file);
	for (const char *name = page_modules, *text; *name; name = text + strlen(text) + 1) {
		g_autofree char *encoded = NULL, *named = NULL;

		text = name + strlen(name) + 1;
		named = g_strdup_printf("%s//# sourceURL=ltt/%s.js\n", text, name);
		encoded = g_base64_encode((const u8 *)named, strlen(named));
		fprintf(file, "%s\n\"ltt/%s.js\":\"data:text/javascript;base64,%s\"",
			name == page_modules ? "" : ",", name, encoded);
	}
	fputs("}}</script>\n<script type=\"module\">import \"ltt/main.js\";</script>\n", file);
}

static void write_notes(FILE *file, const GPtrArray *notes)
{
	g_autoptr(GString) visible = g_string_new(NULL), markup = g_string_new(NULL);

	fputs("<ul id=\"notes\" hidden>\n", file);
	for (unsigned int i = 0; i < notes->len; i++) {
		text_escape(text_clear(visible), notes->pdata[i]);
		text_markup(text_clear(markup), visible->str);
		fprintf(file, "<li>%s</li>\n", markup->str);
	}
	fputs("</ul>\n", file);
}

void shell_write(FILE *file, const struct page *page, const GString *facts)
{
	g_autoptr(GString) words = g_string_new(NULL), title = g_string_new(NULL);
	g_autoptr(GString) layout = g_string_new(NULL);

	text_words(words, page->fleet->options->directories);
	text_markup(title, words->str);
	fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n", file);
	fputs("<meta name=\"viewport\" content=\"width=device-width\">\n", file);
	fputs("<meta http-equiv=\"Content-Security-Policy\" content=\"" POLICY "\">\n", file);
	fprintf(file, "<title>%s</title>\n<style>\n%s</style>\n%s", title->str, page_css, page_html);
	write_notes(file, page->fleet->notes);

	pack_layout(page->pack, layout);
	fprintf(file, "<script type=\"application/json\" id=\"layout\">%s</script>\n", layout->str);
	fputs("<script type=\"application/octet-stream\" id=\"data\">", file);
	pack_write(page->pack, facts, file);
	fputs("</script>\n", file);
	write_modules(file);
	fputs("</html>\n", file);
}

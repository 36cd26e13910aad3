#include "render/text/terminal.h"

#include "base/number.h"
#include "base/text.h"
#include "render/text/workflow.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define ELLIPSIS "..."
enum { ELLIPSIS_WIDTH = sizeof(ELLIPSIS) - 1, MIN_COLUMNS = 60, MAX_SIZE = 1000 };

static size_t dimension(const char *variable, size_t measured, size_t fallback)
{
	const char *text = getenv(variable);
	long value;

	if (text && fg_parse_count(text, &value) && value)
		return (size_t)FG_MIN(value, MAX_SIZE);
	return measured ? FG_MIN(measured, MAX_SIZE) : fallback;
}

struct fg_terminal fg_terminal_for_stdout(void)
{
	const char *no_colour = getenv("NO_COLOR"), *term = getenv("TERM");
	struct winsize size = { 0 };

	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size))
		size = (struct winsize){ 0 };
	size_t columns = dimension("COLUMNS", size.ws_col, 80);

	return (struct fg_terminal){
		.columns = FG_MAX(columns, MIN_COLUMNS),
		.rows = dimension("LINES", size.ws_row, 24),
		.colour = isatty(STDOUT_FILENO) && !(no_colour && *no_colour) &&
			  !(term && fg_equal(term, "dumb")),
	};
}

/* From U+3000 on most characters are wide. Not wcwidth(), whose answer depends on the locale. */
static size_t byte_width(char byte)
{
	unsigned char value = (unsigned char)byte;

	return value >= 0xe3 ? 2 : (value & 0xc0) != 0x80;
}

static size_t width_of(const char *text, size_t length)
{
	size_t width = 0;

	while (length--)
		width += byte_width(*text++);
	return width;
}

static void add(struct fg_terminal *terminal, enum fg_style style, const char *text, size_t length)
{
	static const char *const codes[] = { "", "1", "2", "1;31", "33", "32" };
	bool styled = terminal->colour && style != FG_STYLE_PLAIN && length;

	if (styled)
		fg_buf_addf(&terminal->text, "\033[%sm", codes[style]);
	fg_buf_add(&terminal->text, text, length);
	if (styled)
		fg_buf_adds(&terminal->text, "\033[0m");
	terminal->column += width_of(text, length);
}

static struct fg_buf printable(const char *text)
{
	struct fg_buf shown = { 0 };

	fg_buf_add_printable(&shown, text);
	return shown;
}

void fg_terminal_put(struct fg_terminal *terminal, enum fg_style style, const char *text)
{
	struct fg_buf shown = printable(text);

	add(terminal, style, shown.data, shown.length);
	fg_buf_release(&shown);
}

void fg_terminal_putf(struct fg_terminal *terminal, enum fg_style style, const char *format, ...)
{
	struct fg_buf text = { 0 };

	FG_BUF_ADD_VARARGS(&text, format);
	fg_terminal_put(terminal, style, fg_buf_text(&text));
	fg_buf_release(&text);
}

static size_t room(const struct fg_terminal *terminal, size_t spare)
{
	size_t used = terminal->column + spare;

	return used + ELLIPSIS_WIDTH < terminal->columns ? terminal->columns - used
							 : ELLIPSIS_WIDTH;
}

void fg_terminal_put_head(struct fg_terminal *terminal, enum fg_style style, const char *text)
{
	struct fg_buf shown = printable(text);
	size_t most = room(terminal, 0), length = 0;

	if (width_of(shown.data, shown.length) > most) {
		for (size_t used = ELLIPSIS_WIDTH;
		     (used += byte_width(shown.data[length])) <= most;)
			length++;
		fg_buf_cut(&shown, length);
		fg_buf_adds(&shown, ELLIPSIS);
	}
	add(terminal, style, shown.data, shown.length);
	fg_buf_release(&shown);
}

void fg_terminal_put_tail(struct fg_terminal *terminal, enum fg_style style, const char *text,
			  size_t spare)
{
	struct fg_buf shown = printable(text);
	size_t most = room(terminal, spare), width = width_of(shown.data, shown.length), at = 0;

	if (width > most) {
		add(terminal, style, ELLIPSIS, ELLIPSIS_WIDTH);
		while (at < shown.length &&
		       (width + ELLIPSIS_WIDTH > most || !byte_width(shown.data[at])))
			width -= byte_width(shown.data[at++]);
	}
	add(terminal, style, shown.data + at, shown.length - at);
	fg_buf_release(&shown);
}

void fg_terminal_wrap(struct fg_terminal *terminal, enum fg_style style, const char *text,
		      size_t indent)
{
	struct fg_buf shown = printable(text);
	const char *line = fg_trim(shown.data), *at = line;
	size_t column = terminal->column;

	while (*at) {
		size_t gap = strspn(at, " "), word = strcspn(at + gap, " ");

		column += gap + width_of(at + gap, word);
		if (column > terminal->columns && gap && !fg_workflow_is_command(at)) {
			add(terminal, style, line, (size_t)(at - line));
			fg_terminal_end_line(terminal);
			fg_terminal_putf(terminal, FG_STYLE_PLAIN, "%*s", (int)indent, "");
			line = at + gap;
			column = indent + width_of(line, word);
		}
		at += gap + word;
	}
	add(terminal, style, line, (size_t)(at - line));
	fg_terminal_end_line(terminal);
	fg_buf_release(&shown);
}

void fg_terminal_end_line(struct fg_terminal *terminal)
{
	fg_buf_addc(&terminal->text, '\n');
	terminal->lines += terminal->column ? (terminal->column - 1) / terminal->columns + 1 : 1;
	terminal->column = 0;
}

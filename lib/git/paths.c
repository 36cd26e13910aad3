#include "git/paths.h"

#include "base/text.h"
#include "io/files.h"

#include <stdlib.h>
#include <string.h>

const char *fg_path_tail(const char *path)
{
	const char *tail = fg_file_name(path);

	if (tail > path)
		tail--;
	while (tail > path && tail[-1] != '/')
		tail--;
	return tail;
}

bool fg_path_ends_with(const char *path, const char *end)
{
	if (!*end || !fg_ends_with(path, end))
		return false;
	size_t before = strlen(path) - strlen(end);

	return !before || path[before - 1] == '/';
}

char *fg_path_module(const char *path)
{
	const char *name = fg_file_name(path), *dot = strrchr(name, '.');
	char *module = fg_strndup(path, dot && dot > name ? (size_t)(dot - path) : strlen(path));

	if (FG_ENDS_WITH_ANY(module, "/__init__", "/index", "/mod"))
		*strrchr(module, '/') = '\0';
	return module;
}

char *fg_path_real(const char *path)
{
	char *real = realpath(path, NULL);
	const char *name = fg_file_name(path);

	if (real || !*path || fg_equal(path, "."))
		return real ? real : fg_strdup(path);
	char *folder = name == path ? fg_strdup(".") : fg_strndup(path, (size_t)(name - path - 1));
	char *above = fg_path_real(folder);

	real = *name ? fg_format("%s/%s", above, name) : fg_strdup(above);
	free(above);
	free(folder);
	return real;
}

bool fg_path_is_source(const char *path)
{
	return FG_ENDS_WITH_ANY(path, ".py", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".go",
				".rs", ".rb", ".java", ".kt", ".c", ".cc", ".cpp", ".h", ".hpp",
				".cs", ".php", ".scala", ".sh", ".swift", ".bash", ".bats", ".pl",
				".pm", ".t");
}

char *fg_path_work_tree(const char *folder)
{
	char *root = fg_find_upwards(folder, ".git");

	return root ? root : fg_strdup(folder);
}

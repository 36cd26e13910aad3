#include "config/checkout.h"

#include "io/files.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_link(const char *path)
{
	struct stat status;

	return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

static char *current_checkout(void)
{
	char *here = fg_realpath("."), *top = fg_find_upwards(here, ".git");

	if (!top)
		return here;
	free(here);
	return top;
}

/* Cron starts a job in the home folder and a container in the root, and neither is a checkout. */
static bool is_home_or_root(const char *real)
{
	const char *given = getenv("HOME");
	char *home = given ? realpath(given, NULL) : NULL;
	bool same = fg_equal(real, "/") || (home && fg_equal(real, home));

	free(home);
	return same;
}

static bool leads_into_a_checkout(const char *path)
{
	char *real = realpath(path, NULL);

	if (!real)
		return false;
	char *repository = fg_find_upwards(real, ".git"), *current = current_checkout();
	bool inside = repository || strstr(real, FG_CHECKOUT_SUFFIX "/") ||
		      fg_ends_with(real, FG_CHECKOUT_SUFFIX) ||
		      (!is_home_or_root(current) && fg_path_inside(real, current));

	free(current);
	free(repository);
	free(real);
	return inside;
}

bool fg_is_checkout_file(const char *path)
{
	bool found = leads_into_a_checkout(path);

	for (size_t start = 0; !found && path[start];) {
		size_t end = start + strcspn(path + start, "/");
		char *folder = start ? fg_strndup(path, start) : fg_strdup(".");
		char *step = fg_strndup(path, end);

		found = is_link(step) &&
			(fg_ends_with(step, FG_CHECKOUT_SUFFIX) || leads_into_a_checkout(folder));
		free(step);
		free(folder);
		start = end + strspn(path + end, "/");
	}
	return found;
}

bool fg_is_in_current_repository(const char *path)
{
	char *here = fg_realpath("."), *top = fg_find_upwards(here, ".git"),
	     *real = realpath(path, NULL);
	bool inside = top && real && fg_path_inside(real, top);

	free(real);
	free(top);
	free(here);
	return inside;
}

/*
 * The real path of the longest start of `path` that exists, followed by the rest. It is NULL where
 * making the rest could lead anywhere: after a dangling link, or with a ".." in it.
 */
static char *resolve_what_exists(const char *path)
{
	char *whole = fg_format("%s%s", *path == '/' ? "/." : "./", path);
	char *start = fg_strdup(whole), *real, *slash, *result = NULL;

	while (!(real = realpath(start, NULL)) && !is_link(start) &&
	       (slash = strrchr(start, '/')) && !fg_equal(slash, "/.."))
		*slash = '\0';
	if (real)
		result = fg_format("%s%s", real, whole + strlen(start));
	free(real);
	free(start);
	free(whole);
	return result;
}

/* Git runs the hooks in .git, and macOS finds that folder in any letter case. */
static bool passes_git_folder(const char *path)
{
	for (; *path; path += strspn(path, "/")) {
		size_t length = strcspn(path, "/");

		if (length == strlen(".git") && !strncasecmp(path, ".git", length))
			return true;
		path += length;
	}
	return false;
}

bool fg_path_stays_in_checkout(const char *path)
{
	char *top = current_checkout(), *real = resolve_what_exists(path);
	const char *rest = real ? fg_path_inside(real, top) : NULL;
	bool stays = rest && !passes_git_folder(rest);

	free(real);
	free(top);
	return stays;
}

/* A link that dangles beside itself, as sweeps/latest may after a kill, leads nowhere else. */
static bool link_stays(const char *folder, const char *path)
{
	char target[256] = "";

	if (fg_exists(path) || readlink(path, target, sizeof(target) - 1) < 0 || *target == '/')
		return fg_path_stays_in_checkout(path);
	char *next = fg_format("%s/%s", folder, target);
	bool stays = fg_path_stays_in_checkout(next);

	free(next);
	return stays;
}

static bool links_stay(const char *folder, int levels)
{
	DIR *listing = opendir(folder);
	bool stay = true;

	for (struct dirent *entry; stay && listing && (entry = readdir(listing));) {
		if (entry->d_type == DT_REG || FG_EQUALS_ANY(entry->d_name, ".", ".."))
			continue;
		char *path = fg_format("%s/%s", folder, entry->d_name);

		stay = (!is_link(path) || link_stays(folder, path)) &&
		       (levels == 1 || links_stay(path, levels - 1));
		free(path);
	}
	if (listing)
		closedir(listing);
	return stay;
}

bool fg_folder_stays_in_checkout(const char *path)
{
	return fg_path_stays_in_checkout(path) && links_stay(path, 2);
}

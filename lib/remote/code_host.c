#include "remote/code_host.h"

#include <stdlib.h>

void fg_repo_files_release(fg_repo_files *files)
{
	for (size_t i = 0; i < files->count; i++) {
		free(files->items[i].path);
		free(files->items[i].text);
	}
	free(files->items);
	*files = (fg_repo_files){ 0 };
}

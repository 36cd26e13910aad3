#include "services/choice/choice.h"

#include "services/github/github.h"
#include "services/gitlab/gitlab.h"

struct fg_service_writers fg_services_writers(const struct fg_service *service)
{
	if (fg_equal(service->name, "github"))
		return fg_github_writers(service);
	if (fg_equal(service->name, "gitlab"))
		return fg_gitlab_writers(service);
	return (struct fg_service_writers){ 0 };
}

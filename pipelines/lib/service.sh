# shellcheck shell=bash disable=SC2034,SC2154 # the variables are the pipelines'
# The flags that say where the runs and the tickets are, for the pipelines that pass them on.

repo='' tracker_repo=''
service_flags=() # for fg-fetch, fg-act and fg-blame

# use_services: called once $repo and $tracker_repo are set.
use_services() {
	service_flags=(${repo:+"--repo=$repo"} ${tracker_repo:+"--tracker-repo=$tracker_repo"})
}

# Whether tickets and the quarantine list are on a service. It needs $settings.
has_tracker() {
	[ -n "$tracker_repo" ] || { [ -n "$repo" ] && [ "$(lower_case "$(setting service "$settings")")" != jenkins ]; }
}

// The commands that deal with what the service already has.

#include "client/Commands.h"
#include "client/render/Lists.h"
#include "client/render/Sweep.h"

namespace passblame {

template <typename Message>
static Exit print(Console &User, const absl::StatusOr<Message> &Result) {
  RETURN_IF_ERROR(Result.status());
  User.print(*Result, render);
  return ExitClean;
}

Exit waitForJob(Console &User, const std::string &Id) {
  ASSIGN_OR_RETURN(Connection * To, User.service());
  ASSIGN_OR_RETURN(v1::Job Job, To->getJob(Id));
  ASSIGN_OR_RETURN(Job, User.await(Job, /*OwnsIt=*/false));
  return User.conclude(Job.report());
}

Exit cancelJob(Console &User, const std::string &Id) {
  ASSIGN_OR_RETURN(Connection * To, User.service());
  ASSIGN_OR_RETURN(v1::Job Job, To->cancel(Id));
  User.print<v1::Job>(Job, [](const v1::Job &Now, const Style &) {
    return "job " + Now.id() +
           (Now.state() == v1::JOB_STATE_CANCELLED ? " is cancelled\n"
                                                   : " had already finished\n");
  });
  return ExitClean;
}

Exit show(Console &User, const std::string &Id) {
  ASSIGN_OR_RETURN(Connection * To, User.service());
  absl::StatusOr<v1::Job> Job = To->getJob(Id);
  absl::StatusOr<v1::Sighting> Seen = To->getFinding(Id);
  if (absl::IsNotFound(Job.status()) && absl::IsNotFound(Seen.status())) {
    if (auto Group = To->getGroup(Id); !absl::IsNotFound(Group.status()))
      return print(User, Group);
    return absl::NotFoundError(
        "no job, finding or group has the ID '" + Id +
        "'; `passblame findings` lists those stored here");
  }
  if (Job.ok() && Seen.ok())
    return absl::InvalidArgumentError("the ID '" + Id +
                                      "' is ambiguous: it starts " + Job->id() +
                                      " and " + Seen->finding().id());
  if (absl::IsNotFound(Job.status()) ||
      (Job.ok() && !absl::IsNotFound(Seen.status())))
    return print(User, Seen);
  return print(User, Job);
}

Exit listJobs(Console &User, const v1::Page &Page) {
  ASSIGN_OR_RETURN(Connection * To, User.service());
  return print(User, To->listJobs(Page));
}

Exit listSweeps(Console &User, const v1::Page &Page) {
  ASSIGN_OR_RETURN(Connection * To, User.service());
  v1::ListSweepsRequest Wanted;
  *Wanted.mutable_page() = Page;
  return print(User, To->listSweeps(Wanted));
}

Exit listFindings(Console &User, const v1::ListFindingsRequest &Wanted) {
  ASSIGN_OR_RETURN(Connection * To, User.service());
  return print(User, To->listFindings(Wanted));
}

Exit listGroups(Console &User, const v1::ListFindingsRequest &Wanted) {
  ASSIGN_OR_RETURN(Connection * To, User.service());
  return print(User, To->listGroups(Wanted));
}

Exit rankPasses(Console &User, const v1::ListFindingsRequest &Wanted) {
  ASSIGN_OR_RETURN(Connection * To, User.service());
  return print(User, To->rankPasses(Wanted));
}

Exit triage(Console &User, const std::string &Group, const std::string &Url) {
  ASSIGN_OR_RETURN(Connection * To, User.service());
  v1::TriageRequest Request;
  Request.set_group(Group);
  Request.set_url(Url);
  return print(User, To->triage(Request));
}

Exit listToolchains(Console &User) {
  ASSIGN_OR_RETURN(Connection * To, User.serviceForWork());
  return print(User, To->listToolchains());
}

} // namespace passblame

#include "coll/forms.h"

namespace skein::coll {

void Collective::start(engine::Request& request) {
  task_ = {};
  run_.reset();
  task_ = make_task(Team(run_));
  task_.start(request.channel(), request.join());
  if (request.done()) {
    run_.keep_others_moving();
  }
}

void Collective::cancel(engine::Request& /*request*/) {
  fail(Errc::request, "a collective cannot be cancelled");
}

void Collective::report(engine::Request& /*request*/, engine::Status& /*status*/) {
  task_.check();
  run_.check();
}

}  // namespace skein::coll

// The signals of crashes, which are also how the snapshot sees first writes.
#pragma once

namespace heddle::rt {

void catch_crashes();

}  // namespace heddle::rt

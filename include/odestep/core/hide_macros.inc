// windows.h defines these common words as macros. Each public header begins with this file, and
// ends with restore_macros.inc, which gives the user back whatever they were.
#pragma push_macro("min")
#pragma push_macro("max")
#pragma push_macro("near")
#pragma push_macro("far")
#pragma push_macro("small")
#undef min
#undef max
#undef near
#undef far
#undef small

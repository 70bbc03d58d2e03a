pkglibexec_PROGRAMS += farside-report
farside_report_SOURCES = tools/report/advice.c tools/report/advice.h tools/report/heat_map.c \
	tools/report/heat_map.h tools/report/main.c tools/report/memory.c tools/report/page.c \
	tools/report/page.h tools/report/trace.h $(SUMMARY_FILES)
# With flags of its own it gets objects of its own, and shares none with the libraries.
farside_report_CPPFLAGS = $(AM_CPPFLAGS) $(JANSSON_CFLAGS)
farside_report_LDADD = $(JANSSON_LIBS) -lm
# The compiler is MPI's wrapper, which names libmpi on every link line.
farside_report_LDFLAGS = -Wl,--as-needed
if HAVE_JANSSON
farside_report_SOURCES += tools/report/trace.c
endif

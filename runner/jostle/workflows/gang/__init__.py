"""RT-Gang++ on a stock kernel. See docs/guides/gang.md; guests/gang has the supervisor."""

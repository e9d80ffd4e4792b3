-- Which organisation `ffai demo` made. There is at most one, and its row is deleted with it.
create table sample_org (org uuid primary key);
create unique index sample_org_is_single on sample_org ((true));

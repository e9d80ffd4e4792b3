alter table displays add column plugin text;
alter table display_presses add column is_final boolean not null default false;

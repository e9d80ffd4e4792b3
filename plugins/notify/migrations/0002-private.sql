alter table notifications add member uuid, add session uuid, add request uuid, add displays text;
create index on notifications (member) where member is not null;
create index on notifications (session) where session is not null;

alter table inbox drop constraint inbox_notification_fkey, add foreign key (notification) references notifications on delete cascade;
create index on inbox (notification);
create index on inbox (member, position);

-- An OAuth access token is a credential for one resource, which ends with the grant that it was issued under.
alter table credentials add resource text, add grant_id uuid;
create index credentials_of_grant on credentials (grant_id) where grant_id is not null;

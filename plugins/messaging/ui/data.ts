export interface Channel {
  id: string;
  title: string;
  /** What the platform calls a tenant's id. */
  tenant: string;
}

export interface Account {
  title: string;
  tenant: string;
  name: string | null;
}

export interface Org {
  id: string;
  name: string;
}

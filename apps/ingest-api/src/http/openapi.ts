import type { INestApplication } from '@nestjs/common';
import { DocumentBuilder, type OpenAPIObject, SwaggerModule } from '@nestjs/swagger';

export function describeApi(app: INestApplication): OpenAPIObject {
  const about = new DocumentBuilder()
    .setTitle('Stillwell')
    .setVersion('1')
    .addBearerAuth({ type: 'http', bearerFormat: 'token' })
    .build();
  return SwaggerModule.createDocument(app, about);
}
